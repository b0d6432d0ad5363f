# Frozen: what markup 3 adds to the words of markup 2.
beacon:
  quicknet: drand's public beacon, quicknet
  other: "the chain {hash}"
  drawn: "The seeds of {studies} come from round {round} of {chain}, due at {time}. The round's signature is in the report, and was checked."
  unused: "The registration names round {round} of {chain}, due at {time}. The run stopped before any study used its seeds."
  chosen: "The author chose the seeds of {studies}."
  token_before: "Nobody could pick the beacon's seeds: the plan existed at {time}, before the round, by a time-stamp from {authority}."
  token_late: "This does not show that nobody could pick the seeds. The plan's time-stamp, from {authority}, is of {time}: too late to place it before the round."
  git_before: "The plan was committed at {time}, before the round. That rests on the site's git history, which its authors control, so it does not show that nobody could pick the seeds."
  git_late: "This does not show that nobody could pick the seeds. The plan was committed at {time}: too late to place it before the round."
  word_before: That the plan came before the round is the author's word, so this does not show that nobody could pick the seeds. An author who wrote it afterwards could have tried many rounds.
  word_late: This does not show that nobody could pick the seeds. By its own date, the plan was registered after the round.
  untrusted: This chain is not drand's quicknet. Whoever holds its key, perhaps the author, knows every round in advance. It shows nothing unless you trust that chain.
  limits: A beacon does not show that this was the only plan registered, or that an outside player was not tuned or tried again once the seeds were known. It assumes that drand's operators did not collude to learn the round early.
