studies:
  hidden:
    lab: automata.v1
    options: {suite: hidden, half: held-out, rules: hidden}
    arms:
      random: random.v1
      exact-fit: exact-fit.v1
      experimenter: experimenter.v1
      de-bruijn: de-bruijn.v1
      oracle: &oracle {agent: oracle.v1, lab_options: {answers: shown}}
    seeds: &seeds {from: 420000, count: 6}
    shard_size: 3
  given:
    lab: automata.v1
    options: {suite: hidden, half: held-out, rules: given}
    arms: {de-bruijn: de-bruijn.v1, oracle: *oracle}
    seeds: *seeds
    shard_size: 3

claims:
  score: &each {mean: bounded_found, study: [hidden, given], by: [study, arm]}
  share: {<<: *each, mean: bounded_found / bounded_hidden}
  conservation: {<<: *each, mean: conservation_found}
  structures: {<<: *each, mean: structures_found}
  mechanisms: {<<: *each, mean: mechanisms_found}
  score_v1: {<<: *each, mean: score_v1}
  score_v2: {<<: *each, mean: score_v2}
  spent: {<<: *each, mean: cell_updates}
  proposals: {<<: *each, mean: proposals}
  to_find: {mean: bounded_hidden, study: [hidden, given], arm: oracle, by: study}

  gain: {sign_flip: structures_found, study: hidden, arms: [de-bruijn, experimenter]}
  thrift: {value: 'spent.hidden.experimenter.mean / spent.hidden["de-bruijn"].mean'}

  # What the words of the pages depend on.
  de_bruijn_finds_all:
    holds: 'share.hidden["de-bruijn"].min == 1 and share.given["de-bruijn"].min == 1'
  given_is_free: {holds: 'spent.given["de-bruijn"].max == 0'}
  checks_find_fewer: {holds: "gain.p < 0.05 and thrift > 1"}
