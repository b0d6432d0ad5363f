# Both inducers were frozen first, and tuned on seeds below 1000. These seeds are new to this lab.
studies:
  open_1000: &open
    lab: automata.v2
    options: {suite: open, cell_updates: 1000}
    arms: {general: inducer.v2, first: inducer.v1, textbook: textbook.v1, brute: brute-force.v1}
    seeds: {from: 810000, count: 6}
    shard_size: 3
  open_2000: {<<: *open, options: {suite: open, cell_updates: 2000}}
  open_4000: {<<: *open, options: {suite: open, cell_updates: 4000}}
  unseen_750: &unseen
    <<: *open
    options: {suite: unseen, cell_updates: 750}
    seeds: {from: 820000, count: 6}
  unseen_1500: {<<: *unseen, options: {suite: unseen, cell_updates: 1500}}
  unseen_3000: {<<: *unseen, options: {suite: unseen, cell_updates: 3000}}
  # Sealed with the families. The worlds are fixed, so seeds vary only the experiments.
  short:
    <<: *open
    seeds: {from: 825000, count: 5}
    options:
      cell_updates: 4000
      worlds:
        - {k: 4, s: 4, law: "(c0*c4 + c1*c3 + c2) % 5 % 4"}
        - {k: 4, s: 4, law: "(c2 + [1,0,0,0][(c0 - c1) % 4] + [1,0,0,0][(c3 - c4) % 4]) % 4"}
        - {k: 4, s: 4, law: "c0*c1 % 3 + (c3 + c4) % 2"}
        - {k: 4, s: 4, law: "[0,0,0,0,0,1,2,3,3,3,3,3,3][c1 + c2 + c3 - c0 + 3]"}
        - {k: 4, s: 4, law: "([2,0,3,1][(c0 + c1) % 4] + [1,3,0,0][(c3 + c4) % 4] + c2) % 4"}
        - {k: 4, s: 4, law: "(c0 + 1)*(c1 + 1)*(c3 + 1)*(c4 + 1) % 5 - 1"}
        - {k: 4, s: 4, law: "([1,3,0,2][([2,0,1,3][c1] + c2) % 4]*c3 + c4) % 4"}
        - {k: 4, s: 4, law: "(c2 + [0,1,1,1][c0]*[0,1,1,1][c1]*[0,1,1,1][c3]) % 4"}

claims:
  # Each suite at its usual budget.
  laws.open: &laws {mean: laws_found, study: open_4000, by: arm, range: none}
  laws.unseen: {<<: *laws, study: unseen_1500}
  laws.short: {<<: *laws, study: short}
  planted.open: &planted {mean: laws_hidden, study: open_4000, arm: general}
  planted.unseen: {<<: *planted, study: unseen_1500}
  planted.short: {<<: *planted, study: short}
  tables.open: {mean: mechanisms_found, study: open_4000, by: arm, range: none}
  refuted.open: {mean: refuted, study: open_4000, by: arm, range: none}

  recall.open.1000: &recall {mean: laws_found / laws_hidden, study: open_1000, by: arm, range: [0, 1]}
  recall.open.2000: {<<: *recall, study: open_2000}
  recall.open.4000: {<<: *recall, study: open_4000}
  recall.unseen.750: {<<: *recall, study: unseen_750}
  recall.unseen.1500: {<<: *recall, study: unseen_1500}
  recall.unseen.3000: {<<: *recall, study: unseen_3000}

  # A lab has five laws of each size, or two of each family.
  size.size_16: &size {mean: laws_size_16 / 5, study: open_4000, by: arm, range: [0, 1]}
  size.size_32: {<<: *size, mean: laws_size_32 / 5}
  size.size_64: {<<: *size, mean: laws_size_64 / 5}
  size.size_128: {<<: *size, mean: laws_size_128 / 5}
  family.generations: &family {sum: laws_generations, study: unseen_1500, by: arm}
  family.sandpile: {<<: *family, sum: laws_sandpile}
  family.rank_filter: {<<: *family, sum: laws_rank_filter}
  family.long_product: {<<: *family, sum: laws_long_product}
  family.pointer: {<<: *family, sum: laws_pointer}
  family.knockout: {<<: *family, sum: laws_knockout}
  family.second_order: {<<: *family, sum: laws_second_order}
  family.roughness: {<<: *family, sum: laws_roughness}
  of_each_family: {sum: laws_hidden / 8, study: unseen_1500, arm: general}

  gain.open: &gain {sign_flip: laws_found, study: open_4000, arms: [general, first], range: none}
  gain.unseen: {<<: *gain, study: unseen_1500}
  holm: {holm: [gain]}
  aims:
    decision:
      beats_first: holm.gain.open.rejected
      twice_as_many: laws.open.general.mean >= 2 * laws.open.first.mean
      beats_first_unseen: holm.gain.unseen.rejected
      five_of_eight: laws.short.general.min >= 5
      room_both_ways: >-
        0.1 < recall.open.4000.general.mean < 0.9 and 0.1 < recall.unseen.1500.general.mean < 0.9

protocol:
  question:
    en: Does the general inducer find more laws than the first, on worlds with no known family?
    fr: L'inducteur général trouve-t-il plus de lois que le premier, dans des mondes sans famille connue ?
