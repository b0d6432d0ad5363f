studies:
  compressible: &study
    lab: automata.v1
    options: {suite: compressible}
    arms: {inducer: inducer.v1, textbook: textbook.v1}
    seeds: {from: 440000, count: 5}
    repetitions: 3 # the same worlds, with other random experiments
    shard_size: 3
  novel: {<<: *study, options: {suite: novel}}
  frontier: {<<: *study, options: {suite: frontier}}

claims:
  laws.compressible: &laws {mean: laws_found, study: compressible, by: arm}
  laws.novel: {<<: *laws, study: novel}
  laws.frontier: {<<: *laws, study: frontier}

  planted.compressible: &planted {mean: laws_hidden, study: compressible, arm: inducer}
  planted.novel: {<<: *planted, study: novel}
  planted.frontier: {<<: *planted, study: frontier}

  spent.compressible: &spent {mean: cell_updates, study: compressible, by: arm}
  spent.novel: {<<: *spent, study: novel}
  spent.frontier: {<<: *spent, study: frontier}

  proposed.compressible: &proposed {mean: proposals, study: compressible, by: arm}
  proposed.novel: {<<: *proposed, study: novel}
  proposed.frontier: {<<: *proposed, study: frontier}

  repeated.compressible: &repeated {mean: laws_found, study: compressible, by: [arm, repetition]}
  repeated.novel: {<<: *repeated, study: novel}
  repeated.frontier: {<<: *repeated, study: frontier}

  family.totalistic: &compressible {mean: laws_totalistic, study: compressible, by: arm}
  family.outer_totalistic: {<<: *compressible, mean: laws_outer_totalistic}
  family.linear: {<<: *compressible, mean: laws_linear}
  family.hopping: {<<: *compressible, mean: laws_hopping}
  family.two_cells: &novel {mean: laws_two_cells, study: novel, by: arm}
  family.counting: {<<: *novel, mean: laws_counting}
  family.switched_map: {<<: *novel, mean: laws_switched_map}
  family.quadratic: {<<: *novel, mean: laws_quadratic}
  family.switched_laws: &frontier {mean: laws_switched_laws, study: frontier, by: arm}
  family.three_cells: {<<: *frontier, mean: laws_three_cells}
  family.weighted_sum: {<<: *frontier, mean: laws_weighted_sum}
  family.cubic: {<<: *frontier, mean: laws_cubic}

  published.compressible: {quote: 9, source: &slean "Slean, github.com/romainsimon/slean"}
  published.novel: {quote: 0, source: *slean}
  published.frontier: {quote: 0, source: *slean}
