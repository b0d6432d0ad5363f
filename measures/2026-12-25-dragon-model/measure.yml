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
          # At temperature 0, on practice seeds, the model repeated one move all game.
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
