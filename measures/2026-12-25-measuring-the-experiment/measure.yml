studies:
  selection:
    lab: automata.v1
    options: &compressible {suite: compressible, cell_updates: 600}
    arms:
      alone: &alone {agent: learner.v1}
      lessons: &lessons
        agent: learner.v1
        options: {lessons: {suite: compressible, seeds: [1, 2, 3]}}
      random: {agent: random.v1}
      textbook: {agent: textbook.v1}
    seeds: [{from: 610000, count: 4}, {from: 610004, count: 6, stage: 2}]
  transfer:
    lab: automata.v1
    options: {suite: novel, cell_updates: 600}
    arms: {alone: *alone, lessons: *lessons}
    seeds: {from: 0, count: 5}
    sealed:
      commitment: "26ac598b1783ee36b4f15bf8a3f610930354ae4456714af117a5692131246b1c"
      scores: [score_bounded]
  confirmation:
    lab: automata.v1
    options: *compressible
    arms: {alone: *alone, lessons: *lessons}
    seeds: {from: 620000, count: 6}

claims:
  # The design, from the noise of the calibration.
  noise: {cite: "7c84d800f1806978173d4a9eea4c5099bd557ddb8b255e3f40f61e717885622e", number: noise}
  needed: {pairs_needed: {sd: noise.sd, gain: 0.025}}
  power: {power: {sd: noise.sd, gain: 0.025, stages: [4, 6]}}

  score: {mean: score_bounded, study: selection, by: arm}
  look: {sign_flip: score_bounded, study: selection, arms: [lessons, alone], where: {stage: 1}}
  over.alone: {sign_flip: score_bounded, study: selection, arms: [lessons, alone]}
  over.random: {sign_flip: score_bounded, study: selection, arms: [lessons, random]}
  over.textbook: {sign_flip: score_bounded, study: selection, arms: [lessons, textbook]}
  holm: {holm: [over]}
  chance: {sign_flip_null: score_bounded, study: selection, arms: [lessons, alone], bins: 21}
  most_seeds: {value: "over.alone.wins > over.alone.n / 2 and over.alone.n >= 5", show: truth}

  moved: {sign_flip: score_bounded, study: transfer, arms: [lessons, alone]}
  again: {sign_flip: score_bounded, study: confirmation, arms: [lessons, alone]}
  # A family of its own: it runs only after selection has passed.
  confirmed: {holm: [again]}
  verdict:
    decision:
      selection: holm.over.alone.rejected
      transfer: moved.mean >= -0.01
      confirmation: confirmed.again.rejected

  # Forecast by a language model, from the practice seeds 10 to 17.
  forecast.passes: {prediction: holm.over.alone.rejected, forecast: 0.85, rule: brier}
  forecast.gain: {prediction: over.alone.mean, forecast: 0.045, rule: absolute_error}

  # Added after the run, so exploratory: the same design with other numbers of pairs.
  sized.6: {power: {sd: noise.sd, gain: 0.025, stages: [4, 2]}}
  sized.8: {power: {sd: noise.sd, gain: 0.025, stages: [4, 4]}}
  sized.10: {power: {sd: noise.sd, gain: 0.025, stages: [4, 6]}}
  sized.12: {power: {sd: noise.sd, gain: 0.025, stages: [4, 8]}}
  sized.16: {power: {sd: noise.sd, gain: 0.025, stages: [4, 12]}}

protocol:
  question: >-
    Do lessons raise the learning scientist's score enough to be promoted? /
    Les leçons améliorent-elles assez le score du scientifique pour être promues ?
  gates:
    - {study: selection, stage: 2, when: look.mean > 0}
    - {study: transfer, when: holm.over.alone.rejected}
    - {study: confirmation, when: moved.mean >= -0.01}
  checklist:
    beats_chance: holm.over.random.rejected
    beats_simple_method: holm.over.textbook.rejected
    memory_transfers: holm.over.alone.rejected
    several_seeds: most_seeds
