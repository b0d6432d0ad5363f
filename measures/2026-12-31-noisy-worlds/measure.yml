# Every study has the same worlds. The inducers were tuned on seeds below 1000.
studies:
  exact: &study
    lab: automata.v2
    options: {suite: open}
    arms: {general: inducer.v2, first: inducer.v1, textbook: textbook.v1}
    seeds: {from: 830000, count: 6}
    shard_size: 3
  noise_5: {<<: *study, options: {suite: open, noise: 0.05}}
  noise_10: {<<: *study, options: {suite: open, noise: 0.1}}
  noise_20: {<<: *study, options: {suite: open, noise: 0.2}}
  # Only the general inducer can read a row with gaps.
  blank: {<<: *study, options: {suite: open, blank_cells: 0.5}, arms: {general: inducer.v2}}
  masked: {<<: *study, options: {suite: open, masked_states: 2}, arms: {general: inducer.v2}}

claims:
  planted: {mean: laws_hidden, study: exact, arm: general}
  recall.exact: &recall {mean: laws_found / laws_hidden, study: exact, by: arm, range: [0, 1]}
  recall.noise_5: {<<: *recall, study: noise_5}
  recall.noise_10: {<<: *recall, study: noise_10}
  recall.noise_20: {<<: *recall, study: noise_20}
  recall.blank: {<<: *recall, study: blank}
  recall.masked: {<<: *recall, study: masked}

  laws.exact: &laws {mean: laws_found, study: exact, by: arm, range: none}
  laws.noise_5: {<<: *laws, study: noise_5}
  laws.noise_10: {<<: *laws, study: noise_10}
  laws.noise_20: {<<: *laws, study: noise_20}
  laws.blank: {<<: *laws, study: blank}
  laws.masked: {<<: *laws, study: masked}

  refuted.exact: &refuted {mean: refuted, study: exact, by: arm, range: none}
  refuted.noise_5: {<<: *refuted, study: noise_5}
  refuted.noise_10: {<<: *refuted, study: noise_10}
  refuted.noise_20: {<<: *refuted, study: noise_20}
  refuted.blank: {<<: *refuted, study: blank}
  refuted.masked: {<<: *refuted, study: masked}

  gain: {sign_flip: laws_found, study: noise_10, arms: [general, first], range: none}
  aims:
    decision:
      beats_first: gain.p <= 0.05
      room_both_ways: >-
        0.1 < recall.noise_10.general.mean < 0.9 and 0.1 < recall.blank.general.mean < 0.9
        and 0.1 < recall.masked.general.mean < 0.9

protocol:
  question:
    en: How many laws does the general inducer still find when readings are wrong or incomplete?
    fr: Combien de lois l'inducteur général trouve-t-il encore quand les lectures sont fausses ou incomplètes ?
