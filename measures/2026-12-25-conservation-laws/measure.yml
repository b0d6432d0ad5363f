studies:
  # Enough for 40 transitions in each world.
  ample:
    lab: automata.v1
    options: {suite: hidden, half: held-out, proposals: 40, cell_updates: 5120}
    arms: {random: random.v1, exact-fit: exact-fit.v1}
    seeds: &seeds {from: 410000, count: 8}
    shard_size: 4
  # Enough for 8. Game 0 is the seen half, which fills the notebook; game 1 is the held-out half.
  scarce:
    lab: automata.v1
    options: {suite: hidden, half: in-turn, proposals: 40, cell_updates: 1024}
    games: 2
    arms: {random: random.v1, exact-fit: exact-fit.v1, library: library.v1}
    seeds: *seeds
    shard_size: 4

claims:
  found.ample: &ample {mean: conservation_found, study: ample, by: arm}
  found.scarce: &scarce {mean: conservation_found, study: scarce, where: {game: 1}, by: arm}
  proposals.ample: {<<: *ample, mean: proposals}
  proposals.scarce: {<<: *scarce, mean: proposals}
  spent.ample: {<<: *ample, mean: cell_updates}
  spent.scarce: {<<: *scarce, mean: cell_updates}
  hidden: {mean: conservation_hidden, study: ample, arm: random}
  hidden_total: {sum: conservation_hidden, study: ample, arm: random}
  found_total: {sum: conservation_found, study: ample, by: arm}

  gain.fit: {sign_flip: conservation_found, study: ample, arms: [exact-fit, random]}
  gain.library:
    sign_flip: conservation_found
    study: scarce
    where: {game: 1}
    arms: [library, exact-fit]
  holm: {holm: [gain]}

  # What the words of the pages depend on.
  fit_finds_all: {holds: 'found_total["exact-fit"] == hidden_total'}
  fit_wastes_no_proposal:
    holds: 'proposals.ample["exact-fit"].mean == found.ample["exact-fit"].mean'
  both_gain: {holds: "max(holm.gain.fit.p, holm.gain.library.p) < 0.05"}
