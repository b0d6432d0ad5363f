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
