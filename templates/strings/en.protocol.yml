# The words for registrations, corrections and signatures. Laid over en.yml.
methods:
  decision: A rule's conditions, taken in order up to the first that fails.
  prediction: A registered forecast, scored against what happened. Lower is better.
# Regular expressions: what asserts that there is no effect, and what denies such an assertion.
policy:
  no_effect: no (effect|difference|impact)(?! (is|was|were|could be|can be) (detected|shown|found|established))
  denial: not|never|cannot|nor|detect|detects|detected|find|finds|found|show|shows|showed
protocol:
  title: Rules and record
  question: The question, as it was registered
  registration: The registration
  all_registered: Every claim of this measure was registered.
  stopped: The run stopped, as registered, because this condition failed
  not_played: Nothing was played from this point on
  is_exploratory: This claim is exploratory. It was not registered, or rests on one that was not.
  exploratory: These claims were not registered, or rest on one that was not. They are exploratory, and their numbers carry an asterisk
  sealed: Sealed
  sealed_means: only the scores are published, with a commitment to the secret seeds. They were not replayed.
  revealed: Revealed
  revealed_means: the secret matches its commitment, and the episodes were checked in full.
  corrects: This measure corrects an earlier report
  stands: The original decision stands
  promoted: promotion
  not_promoted: no promotion
  changes: What the correction changes
  before: Stated before
  now: Now
  absent: not given
  rest_unchanged: Every other value is stated as before.
  more_changes: The report has further changes.
  decision: The decision, derived from its rule
  step: Step
  rule: Rule
  met: Met
  not_reached: not reached
  promotion: Promotion
  predictions: Registered predictions
  prediction: Outcome
  forecast: Forecast
  scoring: Scoring rule
  score: Score (lower is better)
  rules: {brier: Brier, absolute_error: absolute error}
  sensitivity: Sensitivity analyses
  primary: Primary analysis
  variant: Variant
  checklist: The checklist for a positive result
  checklist_lead: Each answer is a claim of its measure, checked like any other number. A result is positive only as far as its answers go.
  criterion: The method
  not_tested: not tested
  criteria:
    beats_chance: Beats chance
    beats_simple_method: Beats the simple method at equal cost
    memory_transfers: Gains from memory on held-out worlds
    several_seeds: Holds over several seeds
  warnings:
    bench-saturated: nearly every run succeeds, which leaves the arms little room to differ.
    bench-hopeless: nearly every run fails, which leaves the arms little room to differ.
    test-too-small: this test has too few units ever to be significant at the usual level.
  statuses: {pending: Pending, superseded: Superseded, retracted: Retracted}
  since: {pending: Registered on, superseded: Superseded on, retracted: Retracted on}
  means:
    pending: There is no result yet. This page will stay, whatever comes out.
    superseded: Do not cite this measure as verified.
    retracted: Do not cite this measure as verified.
  successor: Read the correction
  no_numbers: Its numbers are no longer shown.
  rules_title: Rules
  rules_lead: How a measure is made here, and what it takes to call a result positive.
  rules_list:
    - Tune on practice seeds. Measure on fresh ones. Publish what comes out.
    - Compare arms on the same seeds, with the same budget.
    - Name the unit. Runs that share a seed or an item are one observation.
    - Keep every planned run. A crash or a failed audit counts as zero.
    - Run a method against itself to learn the noise, then size the test.
    - Register the plan, the tests and the decision rule before the run. Anything else is exploratory.
    - Correct for every test of a family.
    - Never overwrite a published report. Correct it or retract it, in the open.
amendments:
  title: Amendments
  on: Amended on
  before: {title: Former title, summary: Former summary, result: Former result}
  none: there was none.
uncorrected:
  asterisk: An asterisk marks a test that is not corrected for the other tests and looks, or a number made from one. Read it as exploratory.
  these: Not corrected for the other tests and looks, and so exploratory
beacon:
  title: Where the seeds come from
  awaited: "The seeds of {studies} are to come from round {round} of {chain}, due at {time}."
