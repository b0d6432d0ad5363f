# Every word that the build writes. A language's file may give only some: the rest stay English.
site_name: Verified measures
tagline: No number appears here until it has been derived again from its evidence.
footer: Every number was derived again from its evidence when this site was built.
draft: Draft. This preview is not verified and is not for publication.
home: Home
archive: Measures
all_measures: All measures
archive_lead: Every measure, the latest first, whatever its result.
latest: Latest measure
read: Read the measure
feed: Atom feed
close: Close
themes: {dark: Switch to the dark theme, light: Switch to the light theme}
search:
  label: Search
  found: Pages found
  more: Other sections
  none: No page matches.
  failed: The search index could not be loaded.
lost: There is no page at this address.
limits: Limits
colon: ":"
to: to
point: point
points: points
"true": "yes"
"false": "no"
no_group: none
as_stated: as stated
stated: {about: about, at_least: at least, at_most: at most}
verified: verified
results: {positive: Positive result, negative: Negative result, mixed: Mixed result, descriptive: Descriptive}
every_number_opens: Every underlined number opens to its evidence.
verdict_title: What was verified
verdict: >-
  Before this page was built, the report's hashes were checked against its files, its files against
  its plan, and every claim was computed again. A number's level says how far that goes.
data_credit: Data
check_title: Check it yourself
install: "Install the command, with pip and git:"
install_unknown: >-
  Install the command from the git repository of verified-measures, whose URL this site's authors
  can give. The package named verify on PyPI is somebody else's.
check_page: "Then check this page, and the report behind it:"
this_address: ADDRESS-OF-THIS-PAGE
check: "Once downloaded, the report can also be checked alone:"
download: Download the report
identity: The command should print this SHA-256
cite: Cite this measure
numbers: The numbers and their evidence
numbers_csv: Download every number of the report (CSV)
number: Number
exact: Exact value
method: Method
basis: Rests on
evidence: Evidence
report: Report
rows: rows
more_files: More files in the report
statement: Accepted by the Lean kernel
table: Table
chart_data: Data of this chart
chart_hint: Its data is in the table below.
charts:
  ranks: Each score with its interval. In brackets, the ranks that it could have.
  differences: The difference within each pair
  "null": What chance alone would give
# A whole number after one of these words is a label, and a version after one of the next.
label_words: measure rule table figure section chapter appendix step stage level law seed episode
versioned_words: Lean Python RFC ISO version Version
levels:
  proved:
    name: proved
    does: Each thing counted has a certificate that the Lean kernel accepted.
    does_not: The counting itself is done outside Lean.
  rerun:
    name: rerun
    does: World and agent were both run again from the seed, with the same result.
    does_not: ""
  replayed:
    name: replayed
    does: The recorded actions give the recorded outcome from the seed.
    does_not: Who chose the actions, and in how many tries, is not established.
  recomputed:
    name: recomputed
    does: It follows from hashed data.
    does_not: That the data is true is not established.
  quoted:
    name: quoted
    does: It is somebody's word, or rests on it.
    does_not: Nothing is established.
  plan:
    name: plan
    does: A setting written in the report's plan.
    does_not: It is a choice, not a result.
quoted:
  stated: It is the value as its author wrote it. It agrees with the number below, which comes from the evidence.
  derived: It was computed here, from figures that are somebody's word.
  typed: It rests on a figure that the author typed into the claim.
made_from: Comes from
correction: Correction
methods:
  stated: Read from the report, and compared with the number.
  plan: Read from the plan.
  count: A count of rows.
  sum: A sum over rows.
  rate: A proportion, with its Wilson interval.
  mean: A mean over units, with Student's interval.
  bootstrap: A bootstrap with a fixed seed. Its bounds are estimates.
  sign_flip: A paired sign-flip test, with Student's interval for the mean difference.
  sign_flip_null: The distribution of the mean difference under random signs.
  permutation: A permutation test on two independent samples.
  corpus: A score of the whole run that is no plain mean, by the method named below.
  holm: Holm's correction for a family of tests.
  pairs_needed: The number of pairs needed to detect a gain.
  power: The power of a test, simulated with a fixed seed.
  value: Arithmetic on other numbers of the report.
  holds: A condition on other numbers of the report.
  quote: A figure taken from its source.
  cite: A number from another report, checked with this one.
  mean.v2: A mean over units. Its interval is Wilson's, on an effective size, where scores have a range, and otherwise Student's.
  sign_flip.v2: A paired sign-flip test. The interval of the mean difference is Bonett and Price's where scores have a range, and otherwise Student's.
  bootstrap.v2: A bootstrap with a fixed seed, widened for small samples. Its bounds are estimates.
  rank: Each arm's mean on the same items. The ranks that it could have come from paired sign-flip tests between all arms, with Holm's correction.
  pass_at: The chance that any of k tries at an item succeeds (pass@k), or that all do (pass^k), averaged over the items. The interval is Wilson's, on an effective size.
  bradley_terry: Bradley-Terry scores, a tie being half a win for each side. Intervals use a robust variance, and the possible ranks use Holm's correction.
  aggregate: A summary of runs over tasks, with a seeded bootstrap of the runs within each task. The mean and the median are those of the tasks' means.
  improvement: The chance that a run of the first arm beats a run of the second on the same task, with a seeded bootstrap.
  performance_profile: The share of runs above each threshold, averaged over the tasks, with a seeded bootstrap for each point.
  learning_curve: A summary of the runs at each step, with a seeded bootstrap for each point.
fields:
  group: Group
  arm: Arm
  unit: Unit
  seed: Seed
  game: Game
  stage: Stage
  study: Study
  repetition: Repetition
  value: Value
  k: Count
  n: "n"
  rate: Rate
  interval: Interval
  low: Low
  high: High
  mean: Mean
  median: Median
  min: Minimum
  max: Maximum
  sd: Standard deviation
  population_sd: Population standard deviation
  se: Standard error
  p: p
  raw: Raw p
  rejected: Significant
  wins: Wins
  ties: Ties
  losses: Losses
  rows: Rows
  errored: Errors
  draws: Draws
  difference: Difference
  n_plus: n (first)
  n_minus: n (second)
  power: Power
  normal: Normal approximation
  share: Share
  bin: Mean difference
  observed: Observed
  rank: Rank
  rank_low: Best possible rank
  rank_high: Worst possible rank
  answered: Items answered
  lacking: Items lacking
  score: Score
  rating: Rating
  rating_low: Rating, low
  rating_high: Rating, high
  tries: Tries
  tasks: Tasks
  threshold: Threshold
  step: Step
  any: pass@k
  all: pass^k
  iqm: Interquartile mean
  optimality_gap: Optimality gap
  promoted: Promoted
spacetime:
  time: Time runs downwards, one row a step.
  illustration: The picture illustrates; the statement is what is proved.
  states: States
  structure:
    caption: A structure that comes back
    shows: The block is alone on its background. Frames mark its start and its return.
  conservation:
    caption: A rule that conserves a quantity
    shows: The first row is an arbitrary ring. The conserved total is the same on every row.
  counterexample:
    caption: A ring on which the quantity changes
    shows: The first row repeats the certificate's ring. The total differs on the next.
  law:
    caption: A rule with a compact law
    shows: The first row is an arbitrary ring. The law gives each cell from those above it.
  mechanism:
    caption: A rule that was identified
    shows: The first row is an arbitrary ring. The table gives each cell from those above it.
player:
  title: Watch an episode
  episode: Episode
  letters: The letters stand for north, east, south, west and rest.
  arm: Player
  knew: What the player could know
  truth: The truth
  play: Play
  pause: Pause
  back: Step back
  forward: Step forward
  action: Action
  start: The knight is at home, and the dragon sleeps.
  ghost_start: The ghost is at home, and the dragon sleeps.
  unavailable: This episode could not be loaded.
  treasure: Treasure
  dragon: Dragon
  key:
    knight: Knight
    ghost: Ghost
    home: Home
    treasure: Treasure
    dragon: Dragon
    wall: Wall found
    hidden: Wall not found
    remembered: Wall remembered
    maybe_treasure: The treasure may be here
    maybe_dragon: The dragon may be here
  moves: {north: North., east: East., south: South., west: West., rest: He rests.}
  events:
    bump: He hits a wall.
    wake: The dragon wakes.
    flight: The dragon flies.
    contact: It wounds him.
    pickup: He takes the treasure.
  hints: {hot: hot, warm: warm, cold: cold, carried: carried, adjacent: adjacent, near: near, far: far, asleep: asleep}
  ends: {won: He wins., died: He dies., timed_out: He has no action left., stopped: The episode failed.}
browser:
  run: Check in this browser
  drop: or drop a report’s zip here
  working: Checking…
  agrees: What was recomputed agrees.
  disagrees: This does not agree with the evidence.
  not_checked: Not checked.
  nothing: It states no number, so there is nothing to check.
  share: "Numbers recomputed: {recomputed} of {shown}."
  foreign: "{name} is not the report of this page. It is judged on its own."
  identity: SHA-256 of report.json
  did: Checked here
  did_not: Not checked here
  more: and others
  advice: The verify command checks the rest. This script comes from the same site as the report.
  key: "Marks on the numbers of this page:"
  marks:
    agrees: Recomputed in this browser
    disagrees: Not the recomputed value
    not_checked: Not recomputed in this browser
  items:
    open: Open the items
    loading: Loading…
    none: No item can be listed here. The verify show command may list them.
    filter: Show
    all: All
    failures: Failures
    errors: Errors
    disagree: Where the arms disagree
    arm: Arm
    search: Search the texts
    range: "{first} to {last} of {total}"
    empty: No item matches.
    previous: Previous
    next: Next
    score: Score
    question: Question
    answer: Answer
    target: Target
    episode: Episode
    actions: Actions
    place: Place
  done:
    files: Files that have their hash
    lines: Episodes that have their hash
    planned: Planned episodes found, once each
    replayed: Labyrinth episodes replayed from their seed
    graded: Answers graded again
  skipped:
    numbers: The numbers of this page that are marked with a question mark.
    agents: Who chose the actions. Scripted agents were not run again.
    labs: These studies start from their stored outcomes, which verify replays and proves
    prepared: These studies start from rows that the site prepared, which verify holds to the files
    sources: The files of these studies were hashed, but not read
    grades: Some scores, or all, are taken as logged. This script knows only the commonest ways to grade.
    headlines: The summary figures that the logs state themselves.
    sealed: The seeds and the play of these sealed studies
    protocol: That the run followed its registration.
    beacon: That the beacon signed this round, and that the seeds are those that it gives.
    correction: What the corrected report said.
    attestations: Signatures, timestamps and revealed secrets.
    costs: Costs are the author's word.
    claims: These claims were not recomputed
    too_dear: These are too long for a browser
    unknown: Parts that this script does not know
    schema: That the report keeps every rule of the format, and that its methods suit its data.
  faults:
    page: The page does not show the recomputed value.
    other_report: The site gives another report than the one that this page names.
    untrue: A condition that the report asserts is false.
    score_wrong: The logged score is not the one that its answer earns.
    score_differs: The logged score is not the usual rule's. A custom scorer could explain it.
    not_replayed: Its outcomes cannot be replayed here, so a forged one would go unseen. Check it with verify.
    several: Drop one zip at a time.
    file_missing: A listed file is absent.
    file_hash: The file does not have its hash.
    file_unlisted: The report does not list this file.
    line_form: The line is not an episode in canonical form.
    line_hash: The episode does not have its hash.
    episode_twice: The episode is there twice.
    episode_missing: A planned episode is absent.
    episode_misplaced: The episode's file, arm or seed is not the planned one.
    episode_unplanned: The episode is not in the plan.
    illegal: The rules do not allow an action.
    status: The status disagrees with where play stopped.
    replay: The actions give another outcome.
    stated: The stated value is not the computed one.
    not_zip: This is not a readable zip. A folder must be zipped first.
    not_report: It holds no report.json that this script can read.
    later_format: Its format is later than this script. Check it with an up-to-date verify.
    bad_name: The zip holds a link, a repeated name or an unsafe one.
    too_large: The report is too large for a browser.
    unavailable: The report or the script could not be loaded.
    insecure: Browsers compute SHA-256 only on HTTPS pages and on localhost.
editions:
  title: Since the edition before
  earlier: See the edition before.
  same: Nobody joined, left or moved.
  caution: The earlier ranks come from its report. A change of rank need not be a real gap.
  change: Change
  before: Rank before
  now: Rank now
  joined: joined
  left: left
  moved: moved
  later: This board has a later edition.
  latest: The latest edition
