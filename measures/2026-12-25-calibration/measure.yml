# One scientist against itself: the two repetitions of a seed differ only in its own draws.
plan:
  lab: automata.v1
  options: {suite: compressible, cell_updates: 600}
  arms: {alone: {agent: learner.v1}}
  seeds: {from: 600000, count: 10}
  repetitions: 2
  shard_size: 10
claims:
  score: {mean: score_bounded}
  noise: {sign_flip: score_bounded, between: repetition, arms: [1, 0], alternative: two-sided}
  needed.small: {pairs_needed: {sd: noise.sd, gain: 0.025}}
  needed.medium: {pairs_needed: {sd: noise.sd, gain: 0.05}}
  needed.large: {pairs_needed: {sd: noise.sd, gain: 0.1}}
