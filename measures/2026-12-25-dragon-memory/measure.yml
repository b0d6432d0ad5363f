# The ghost's budget was chosen on practice seeds, so that it neither always wins nor always loses.
studies:
  knight_same: &sequences
    lab: dragon.v1
    options: {role: knight, budget: 100, maze: same}
    arms:
      forgets: SBR.v1
      remembers: {agent: SBR.v1, lab_options: {memory: true}}
    seeds: {from: 200000, count: 200}
    games: 5
  knight_new: {<<: *sequences, options: {role: knight, budget: 100, maze: new}}
  ghost_same: {<<: *sequences, options: {role: ghost, budget: 35, maze: same}}
  ghost_new: {<<: *sequences, options: {role: ghost, budget: 35, maze: new}}
  ghost_layers:
    lab: dragon.v1
    options: {role: ghost, budget: 35}
    arms: {SBR: SBR.v1, BR: BR.v1, SR: SR.v1, SB: SB.v1}
    seeds: {from: 201000, count: 500}

claims:
  knight: {rate: won, study: [knight_same, knight_new], by: [study, arm, game]}
  ghost: {rate: won, study: [ghost_same, ghost_new], by: [study, arm, game]}
  bumps: {mean: bumps, study: [knight_same, knight_new], by: [study, arm, game]}

  # Memory is empty in the first game. A seed's later games are averaged, then paired.
  effect.wins: &memory
    sign_flip: won
    study: [knight_same, knight_new, ghost_same, ghost_new]
    by: study
    where: game > 0
    arms: [remembers, forgets]
    alternative: two-sided
  effect.deaths: {<<: *memory, sign_flip: died}
  effect.timeouts: {<<: *memory, sign_flip: timed_out}
  holm: {holm: [effect]}

  # With no wall to map, what does each layer add to the other two?
  ghost_wins: {rate: won, study: ghost_layers, by: arm}
  layer.S: &layer {sign_flip: won, study: ghost_layers, arms: [SBR, BR], alternative: two-sided}
  layer.B: {<<: *layer, arms: [SBR, SR]}
  layer.R: {<<: *layer, arms: [SBR, SB]}
  layer_holm: {holm: [layer]}

  # What the words of the pages depend on. These were written after the run.
  helps_the_knight_in_the_same_maze:
    holds: effect.wins.knight_same.mean > 0 and holm.effect.wins.knight_same.p < 0.05
  harms_the_knight_in_a_new_maze:
    holds: >-
      effect.wins.knight_new.mean < 0 and effect.timeouts.knight_new.mean > 0
      and max(holm.effect.wins.knight_new.p, holm.effect.timeouts.knight_new.p) < 0.05
  fewer_bumps: {holds: "bumps.knight_same.remembers.4.high < bumps.knight_same.forgets.4.low"}
  the_ghost_dies_more:
    holds: effect.deaths.ghost_same.mean > 0 and holm.effect.deaths.ghost_same.p < 0.05
  ghost_wins_undecided:
    holds: >-
      max(effect.wins.ghost_same.mean, effect.wins.ghost_new.mean) < 0
      and min(holm.effect.wins.ghost_same.p, holm.effect.wins.ghost_new.p) > 0.05
  the_ghost_needs_belief_and_risk:
    holds: >-
      min(layer.B.mean, layer.R.mean) > 0 and layer_holm.layer.S.p > 0.05
      and max(layer_holm.layer.B.p, layer_holm.layer.R.p) < 0.05
