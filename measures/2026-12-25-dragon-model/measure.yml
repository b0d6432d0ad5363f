# A first run (40 actions, Q8_0, seeds from 300000) was too slow, and was stopped in its first model
# arm. Only its timings were read. This plan is smaller, and has other seeds.
studies:
  main:
    lab: dragon.v1
    options: {budget: 25}
    seeds: {from: 302000, count: 30}
    arms:
      observation:
        agent: openai.v1
        options: &model
          model: SmolLM2-135M-Instruct
          revision: HuggingFaceTB/SmolLM2-135M-Instruct at 12fd25f77366fa6b3b4b768ec3050bf629380bac
          quantisation: none (BF16)
          scaffold: observation
          constraint: grammar
          # At temperature 0, on practice seeds, the model mostly repeated one move.
          temperature: 1
          max_tokens: 8
          extra: '{"top_k": 40, "top_p": 1, "min_p": 0}'
      map: {agent: openai.v1, options: {<<: *model, scaffold: map}}
      beliefs: {agent: openai.v1, options: {<<: *model, scaffold: beliefs}}
      risk: {agent: openai.v1, options: {<<: *model, scaffold: risk}}
      random: random.v1
      none: none.v1
      S: S.v1
      B: B.v1
      R: R.v1
      SB: SB.v1
      SR: SR.v1
      BR: BR.v1
      SBR: SBR.v1
  # What so few actions cost the best baseline, on enough seeds to tell.
  reach:
    lab: dragon.v1
    seeds: {from: 303000, count: 500}
    arms:
      short: {agent: SBR.v1, lab_options: {budget: 25}}
      usual: {agent: SBR.v1, lab_options: {budget: 100}}

claims:
  wins: {rate: won, study: main, by: arm}
  pickups: {rate: picked_up, study: main, by: arm}
  deaths: {rate: died, study: main, by: arm}
  bumps: {mean: bumps, study: main, by: arm}
  reach: {rate: won, study: reach, by: arm}

  # Each scaffold against the one before it, and the last against chance and the best baseline.
  gain.map: &gain {sign_flip: picked_up, study: main, arms: [map, observation], alternative: two-sided}
  gain.beliefs: {<<: *gain, arms: [beliefs, map]}
  gain.risk: {<<: *gain, arms: [risk, beliefs]}
  gain.over_random: {<<: *gain, arms: [risk, random]}
  gain.over_SBR: {<<: *gain, arms: [risk, SBR]}
  holm: {holm: [gain]}

  games: {count: rows, study: main, arm: [observation, map, beliefs, risk]}
  forfeits: {sum: "status != 'ok'", study: main, arm: [observation, map, beliefs, risk]}

  # Added after the run: totals for the pages, and the conditions that their words rest on.
  model_wins: {sum: won, study: main, arm: &models [observation, map, beliefs, risk]}
  model_pickups: {sum: picked_up, study: main, arm: *models}
  baseline_games: {count: rows, study: main, arm: &baselines [random, none, S, B, R, SB, SR, BR, SBR]}
  baseline_wins: {sum: won, study: main, arm: *baselines}
  requests: {sum: cost_requests, study: main, arm: *models, by: arm}
  tokens_read: {sum: cost_input_tokens, study: main, arm: *models, by: arm}
  tokens_written: {sum: cost_output_tokens, study: main, arm: *models, by: arm}
  corrections: {sum: cost_human_corrections, study: main, arm: *models}

  model_never_wins: {holds: "model_wins == 0"}
  model_never_reaches_treasure: {holds: "model_pickups == 0"}
  baselines_rarely_win: {holds: "0 < baseline_wins / baseline_games < 0.05"}
  random_never_reaches_treasure: {holds: "pickups.random.k == 0"}
  other_baselines_reach_treasure:
    holds: >-
      pickups.none.k > 0 and pickups.S.k > 0 and pickups.B.k > 0 and pickups.R.k > 0
      and pickups.SB.k > 0 and pickups.SR.k > 0 and pickups.BR.k > 0 and pickups.SBR.k > 0
  none_rejects:
    holds: >-
      holm.gain.map.p > 0.05 and holm.gain.beliefs.p > 0.05 and holm.gain.risk.p > 0.05
      and holm.gain.over_random.p > 0.05 and holm.gain.over_SBR.p > 0.05
  four_tests_only_tie:
    holds: >-
      gain.map.ties == gain.map.n and gain.beliefs.ties == gain.beliefs.n
      and gain.risk.ties == gain.risk.n and gain.over_random.ties == gain.over_random.n
  behind_SBR_before_correction: {holds: "gain.over_SBR.mean < 0 and gain.over_SBR.p < 0.05"}
  budget_allows_little: {holds: "reach.short.high < 0.1 and reach.short.high < reach.usual.low"}
  SBR_never_wins_here: {holds: "wins.SBR.k == 0"}
