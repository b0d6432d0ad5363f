plan:
  lab: elementary.v1
  arms: {solver: {agent: solver.v1}}
  seeds: {from: 0, count: 256} # every rule: the seed is its Wolfram number
claims:
  rules: {count: rows}
  certificates: {sum: certificates}

  number.conserved: {sum: number_conserved}
  number.refuted: {sum: number_refuted}
  conserving: {sum: number_conserved, where: number_conserved, by: seed}
  doubly_settled: {sum: "number_conserved and number_refuted"}
  every_rule_is_settled:
    holds: "number.conserved + number.refuted == rules and doubly_settled == 0"

  laws.found: {sum: laws}
  laws.hidden: {sum: laws_hidden}
  no_law_is_missing: {holds: "laws.found == laws.hidden"}
  lawful: {sum: "laws > 0"}
  lawless: {sum: "laws_hidden == 0"}
  most_have_no_law: {holds: "lawless > lawful"}
  pairs_only: {sum: laws, where: "laws > 0 and number_refuted", by: seed}
  two_laws: {sum: laws, where: "laws == 2", by: seed}
  by_rule: {sum: laws, where: "laws > 0", by: seed}

  kinds.number: {sum: number_conserved}
  kinds.pairs: {sum: "laws > 0 and number_refuted"}
  kinds.none: {sum: "laws_hidden == 0"}
