# An example, played on your machine by `verify init`. To remove it, delete this folder and the
# one of the same name under data/.
plan:
  lab: dragon.v1
  arms: {careful: SBR.v1, simple: none.v1}
  seeds: {from: 1000, count: 100}

claims:
  wins: {rate: won, by: arm}
  gain: {sign_flip: won, arms: [careful, simple], alternative: two-sided}
  # The pages say "yes". If this were false, the site would not build.
  care_helps: {holds: gain.mean > 0 and gain.p < 0.05}
