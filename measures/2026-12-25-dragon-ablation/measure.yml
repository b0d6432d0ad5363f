plan:
  lab: dragon.v1
  arms:
    random: random.v1
    none: none.v1
    S: S.v1
    B: B.v1
    R: R.v1
    SB: SB.v1
    SR: SR.v1
    BR: BR.v1
    SBR: SBR.v1
  seeds: {from: 100000, count: 1000}

claims:
  wins: {rate: won, by: arm}
  deaths: {rate: died, by: arm}
  timeouts: {rate: timed_out, by: arm}
  contacts: {sum: contacts, by: arm}
  bumps: {sum: bumps, by: arm}
  walls_found: {sum: walls_found, by: arm}
  revisits: {sum: revisits, by: arm}
  oscillations: {sum: oscillations, by: arm}

  # A layer's effect on a seed is the mean of its four paired contrasts.
  effect.S.wins: &S
    sign_flip: won
    plus: [S, SB, SR, SBR]
    minus: [none, B, R, BR]
    alternative: two-sided
  effect.S.contacts: {<<: *S, sign_flip: contacts}
  effect.S.timeouts: {<<: *S, sign_flip: timed_out}
  effect.B.wins: &B
    sign_flip: won
    plus: [B, SB, BR, SBR]
    minus: [none, S, R, SR]
    alternative: two-sided
  effect.B.contacts: {<<: *B, sign_flip: contacts}
  effect.B.timeouts: {<<: *B, sign_flip: timed_out}
  effect.R.wins: &R
    sign_flip: won
    plus: [R, SR, BR, SBR]
    minus: [none, S, B, SB]
    alternative: two-sided
  effect.R.contacts: {<<: *R, sign_flip: contacts}
  effect.R.timeouts: {<<: *R, sign_flip: timed_out}
  holm: {holm: [effect]}

  # What the words of the pages depend on.
  every_layer_wins_more:
    holds: >-
      min(effect.S.wins.mean, effect.B.wins.mean) > 0
      and max(holm.effect.S.wins.p, holm.effect.B.wins.p) < 0.05
      and holm.effect.R.wins.p < 0.05
  risk_matters_most: {holds: "effect.R.wins.mean > max(effect.S.wins.mean, effect.B.wins.mean)"}
  risk_trades_contacts_for_timeouts:
    holds: >-
      effect.R.contacts.mean < 0 and effect.R.timeouts.mean > 0
      and max(holm.effect.R.contacts.p, holm.effect.R.timeouts.p) < 0.05
  little_without_risk: {holds: "wins.SB.high < 0.2"}
