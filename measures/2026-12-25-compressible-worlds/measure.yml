studies:
  methods:
    lab: automata.v1
    options: {suite: compressible}
    arms:
      brute-force: brute-force.v1
      de-bruijn: de-bruijn.v1
      textbook: textbook.v1
    seeds: &seeds {from: 430000, count: 7}
    shard_size: 4
  # Too few cell updates to try every family everywhere, so the order matters.
  harnesses:
    lab: automata.v1
    options: {suite: compressible, cell_updates: 600}
    arms:
      alone: learner.v1
      told:
        agent: learner.v1
        options: {instruction: "outer_totalistic, totalistic, linear, nearest"}
      trained:
        agent: learner.v1
        options: {lessons: {suite: compressible, seeds: [1, 2, 3]}}
    seeds: *seeds
    shard_size: 4

claims:
  score: &method {mean: score_v2, study: methods, by: arm}
  laws: {<<: *method, mean: laws_found}
  mechanisms: {<<: *method, mean: mechanisms_found}
  others: {<<: *method, mean: conservation_found + structures_found}
  spent: {<<: *method, mean: cell_updates}
  family.totalistic: &family {sum: laws_totalistic, study: methods, arm: textbook}
  family.outer_totalistic: {<<: *family, sum: laws_outer_totalistic}
  family.linear: {<<: *family, sum: laws_linear}
  family.hopping: {<<: *family, sum: laws_hopping}
  planted: {mean: laws_hidden, study: methods, arm: textbook}
  to_find: {mean: bounded_hidden, study: methods, arm: textbook}
  harness: {mean: laws_found, study: harnesses, by: arm}

  gain.textbook: {sign_flip: score_v2, study: methods, arms: [textbook, de-bruijn]}
  gain.told: {sign_flip: laws_found, study: harnesses, arms: [told, alone]}
  gain.trained: {sign_flip: laws_found, study: harnesses, arms: [trained, alone]}
  holm: {holm: [gain]}

  # What the words of the pages depend on.
  all_but_the_particles:
    holds: "family.hopping == 0 and laws.textbook.min == planted.max * 3 / 4"
  textbook_gains: {holds: 'holm.gain.textbook.p < 0.05 and spent.textbook.max < spent["de-bruijn"].min'}
  lessons_not_established:
    holds: "gain.trained.mean > 0 and gain.trained.losses == 0 and holm.gain.trained.p > 0.05"
  instruction_not_shown_to_help: {holds: "holm.gain.told.p > 0.05"}
