# Frozen: what markup 2 adds to the words of markup 1.
author_chose: >-
  The author chose the plan, and nothing independent dates it. Other plans may have been tried.
  The numbers are checked; the words round them are not.
protocol:
  by_word: "The plan was registered on {date}. That date rests on the author's word."
  by_git: "The plan was registered in a commit of {date}, before any commit of its report. That rests on the site's git history, which its authors control."
  by_token: "The plan existed on {date}, by a time-stamp from {authority}. That the run came later is the author's word."
  words_unchecked: The numbers are checked; the words round them are not.
  unsigned: The report is not signed.
  signed_unknown: The report is signed by a key that this site does not list
  signed_expected: The report is signed with the key that this site lists for
original: Worded for this page. See the original
places: {action: action, world: world}
aside:
  one_sided: one-sided
  two_sided: two-sided
  both_sides: one- or two-sided
  confidence: at {about} confidence
  exploratory: Exploratory
counted:
  title: What was counted
  whole: No result was left out.
  subset: "Only a subset of the items was run: {count} of {total}."
  plan_unknown: "The files do not say how many tasks were planned, so some may be missing:"
  plan_given: "The number of tasks planned, {count}, is the author's word."
  unscored: "Attempts that were submitted and have no score: {count} of {total}."
  unread: "Rows of the table that were not read: {count} of {total}."
  sheet: "Only one sheet of the workbook was read:"
  guessed: "How the table is read was guessed:"
  curve: "The table holds curves. A run counts once, however many points it has along:"
  uneven: "The arms have only {count} of the {total} items in common. These are lacking:"
  joined: "Each row also has the columns of its row in:"
  unjoined: "The joined table lacks {count} of the {total} keys:"
  excluded: "Rows with an error or no value are left out: {count} of {total}."
  zeroed: "Rows with an error or no value count as zero: {count} of {total}."
  failed: "Runs that failed count with the result that they were given: {count} of {total}."
  interrupted: "Runs that were interrupted, perhaps through no fault of the agent, count as failures: {count} of {total}."
  limited: "Samples cut short by a limit count as they were scored: {count} of {total}."
  retried: "Samples that were tried again count by their last try: {count} of {total}."
  other_questions: "Pairs whose sides were asked different questions: {count} of {total}."
  repeats: "Repetitions are counted as independent: {count} units, from {total} seeds or items."
  pooled: "Several arms are pooled:"
  filter: "A filter keeps {count} of {total} rows:"
  items: The unit is the seed or the item.
  averaged: The unit is the seed or the item, whose repeats are averaged first.
  unit: "Rows are averaged by this unit:"
  one_sided: "One-sided tests, which look only for:"
  two_sided: These tests are two-sided.
  confidence: Intervals are at {about} confidence.
  alpha: The threshold of significance is {about}.
  unshared: "The arms are compared on the units that they share. Left out: {count} of {total}. Missing from:"
  reworded: "Items that were worded differently for each arm, and that the author says are the same: {count} of {total}."
  unpaired: "The arms do not have the same units, so they are compared as independent samples."
  out_of_range: "Student's interval goes beyond what these scores can be, and does not suit them. Do not rely on it."
  no_interval: "No interval is given where the values are too few, or too much alike, to show their spread."
  lone_units: "Tasks or strata with a single run, whose noise the interval leaves out: {count} of {total}."
  range: "The author gives the scores this range:"
  range_guessed: "The range of the scores was guessed from their values:"
  unbounded: "The scores look bounded, but are treated as having no bounds."
  lacking: "Required items that an arm lacks count as the worst score: {count} of {total}."
  unranked: "Arms that lack required items are not ranked, since these scores have no worst value. Lacking: {count} of {total}."
  items_of: "The required items are those of this arm:"
  items_listed: "The required items are a fixed list of {count}."
  unseen: "Required items that no arm has: {count} of {total}."
  outside: "Items that are not required are left out: {count} of {total}."
  fewer_repeats: "Items or tasks with fewer repeats than the others: {count} of {total}."
  lower_is_better: "A lower score ranks higher."
  votes: "Each vote is taken as independent."
  vote_units: "The intervals allow for votes that share a unit: {total} votes, in {count} units."
  self_votes: "Votes between an arm and itself are left out: {count} of {total}."
  unbeaten: "These arms never lost to a ranked arm, nor tied with one, so they have no finite score and no rank:"
  winless: "These arms never beat a ranked arm, nor tied with one, so they have no finite score and no rank:"
  unconnected: "No chain of wins and losses links these arms to the others both ways, so they have no score and no rank:"
  runs: "The unit is the run. Intervals hold for these tasks, and say nothing of others."
  fewer_tasks: "Tasks that an arm lacks are left out of its figures, which cannot be compared with the others': {count} of {total}."
  windows: "At each step of a curve, a run counts with its mean since the step before."
  carried: "Points at which a run logged nothing new, and keeps its last value: {count} of {total}."
  regraded: "Every score was derived again from the logged answer or tests, which the author could still have edited:"
  model_graded: "These scores are a model's judgement, and are taken as logged:"
  custom_graded: "These scores come from code that was not run again, and are taken as logged:"
  hand_graded: "Some of these scores were edited by hand, and are taken as logged:"
  answer_missing: "The files lack answers or tests behind these scores, which are taken as logged:"
  disputed: "Some of these scores are not what the tool's usual rule gives for the logged answer. They are taken as logged:"
  rewritten: "Answers that are not the model's last reply, as when the task's code or a tool sets them: {count} of {total}."
  stopped: "Planned samples that early stopping left out, perhaps in view of the results: {count} of {total}."
  labelled: The worlds that hide a compact law are counted from Slean's labels, not found by a search.
  large_laws: "Compact laws that use very large integers, which Slean's size does not charge for and which can hold a whole table: {count}."
  unchecked: "These figures of the tool were set aside, and not recomputed:"
  removed: "The author says that private data, on which no number depends, was removed from:"
fields:
  ranks: Could rank
beats:
  title: Who beats whom
  beats: the row beats the column
  beaten: the column beats the row
  level: too close to call
  cut: Only the best arms are shown.
entries:
  title: What was established for each entry
  entry: Entry
  level: Level
  scores: Scores
  signer: Signed by
  unsigned: nobody
  no_rows: none
  as_given: as given, with no rule to grade them again
  played: derived again from the play
  regraded: graded again
  model_graded: a model's judgement
  custom_graded: from code that was not run again
  hand_graded: edited by hand
  answer_missing: without their answers or tests
  disputed: not what the usual rule gives
