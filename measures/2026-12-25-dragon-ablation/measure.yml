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
