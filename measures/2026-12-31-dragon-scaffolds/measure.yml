# The positions, the grade and the wording were chosen on seeds below 1,500. docs/dev/model-server.md
# describes the server.
studies:
  # Sizes the trial. Its seeds had no part in those choices, so its gaps are not flattered by them.
  practice:
    lab: dragon-decisions.v1
    seeds: {from: 2000, count: 500}
    arms: {none: none.v1, S: S.v1, SB: SB.v1, SBR: SBR.v1}
  main:
    lab: dragon-decisions.v1
    # The stages have no gate: they are five batches, to show the spread.
    seeds:
      - {from: 810000, count: 60, stage: 1}
      - {from: 810060, count: 60, stage: 2}
      - {from: 810120, count: 60, stage: 3}
      - {from: 810180, count: 60, stage: 4}
      - {from: 810240, count: 60, stage: 5}
    arms:
      observation:
        agent: openai.v1
        options: &model
          model: SmolLM2-1.7B-Instruct
          revision: HuggingFaceTB/SmolLM2-1.7B-Instruct at 31b70e2e869a7173562077fd711b654946d38674
          quantisation: Q4_0
          scaffold: observation
          constraint: grammar
          temperature: 0
          max_tokens: 4
          instruction: |-
            Never choose a move that leads to a wall or that is listed under Risk. Among the others, choose a move that Belief names, or else a new cell. Examples:

            Map: north wall, east seen, south new, west seen.
            Which way do you go?
            south

            Belief: c7, south.
            Which way do you go?
            south

            Belief: 3 cells, mostly west.
            Which way do you go?
            west

            Belief: g2, north and east.
            Risk: north, south, west.
            Which way do you go?
            east

            Belief: 4 cells, mostly north and west.
            Risk: east, south, west.
            Which way do you go?
            north
      map: {agent: openai.v1, options: {<<: *model, scaffold: map}}
      beliefs: {agent: openai.v1, options: {<<: *model, scaffold: beliefs}}
      risk: {agent: openai.v1, options: {<<: *model, scaffold: risk}}
      random: random.v1
      none: none.v1
      S: S.v1
      SB: SB.v1
      SBR: SBR.v1

claims:
  # The two rankings share an alpha of 0.05. A forfeit stays in, with no point.
  scaffolds: {rank: points, study: main, arm: &models [observation, map, beliefs, risk], range: [0, 2], alpha: 0.04}
  scripts: {rank: points, study: main, arm: [random, none, S, SB, SBR], range: [0, 2], alpha: 0.01}

  # Power: the positions that give an 80% chance of showing a gap as large as each layer's, at the
  # strictest step of Holm's rule over the scaffolds' 12 one-sided tests.
  layer.S: &layer {sign_flip: points, study: practice, arms: [S, none], range: [0, 2]}
  layer.SB: {<<: *layer, arms: [SB, S]}
  layer.SBR: {<<: *layer, arms: [SBR, SB]}
  needed.S: &power {pairs_needed: {sd: layer.S.sd, gain: layer.S.mean}, alpha: 0.0033, power: 0.8, stated: 122}
  needed.SB: {<<: *power, pairs_needed: {sd: layer.SB.sd, gain: layer.SB.mean}, stated: 298}
  needed.SBR: {<<: *power, pairs_needed: {sd: layer.SBR.sd, gain: layer.SBR.mean}, stated: 39}
  enough_positions: {holds: "max(needed.S, needed.SB, needed.SBR) <= 300"}

  points: {mean: points, study: main, by: arm, range: [0, 2]}
  batches: {mean: points, study: main, arm: *models, by: [arm, stage], range: [0, 2]}
  closer: {rate: closer, study: main, by: arm}
  wounded: {rate: wounded, study: main, by: arm}
  decisions: {count: rows, study: main, arm: *models}
  forfeits: {sum: "status != 'ok'", study: main, arm: *models}

  # Added after the run: the sizes of the gaps, and the conditions that the pages' words rest on.
  gap.map: &gap {sign_flip: points, study: main, arms: [map, observation], range: [0, 2], alternative: two-sided}
  gap.beliefs: {<<: *gap, arms: [beliefs, map]}
  gap.risk: {<<: *gap, arms: [risk, beliefs]}
  gap.over_observation: {<<: *gap, arms: [beliefs, observation]}
  gap.over_random: {<<: *gap, arms: [beliefs, random]}
  only_beliefs_beat_observation:
    holds: >-
      scaffolds.beliefs.rank_high == 3 and scaffolds.observation.rank_low == 2
      and min(scaffolds.map.rank_high, scaffolds.risk.rank_high) == 4
      and max(scaffolds.map.rank_low, scaffolds.risk.rank_low) == 1
  layers_are_in_order:
    holds: "scripts.SBR.rank_high == 1 and scripts.SB.rank_high == 2 and scripts.S.rank_high == 3"
  best_scaffold_is_near_chance: {holds: "gap.over_random.low < 0 and points.beliefs.mean < points.S.mean"}
  beliefs_lead_in_each_batch:
    holds: >-
      batches.beliefs.1.mean > batches.observation.1.mean and batches.beliefs.2.mean > batches.observation.2.mean
      and batches.beliefs.3.mean > batches.observation.3.mean and batches.beliefs.4.mean > batches.observation.4.mean
      and batches.beliefs.5.mean > batches.observation.5.mean

protocol:
  question:
    en: Do single decisions rank a small model's four scaffolds, as they rank the scripted layers?
    fr: Des décisions isolées classent-elles les quatre aides d'un petit modèle, comme elles classent les couches programmées ?
