defaults:
  - agent: greedy
  - hydra/job_logging: disabled

budget:
  pulls: 500
  seed: 7

payouts: [0.2, 0.5, 0.8]

# The agent gets this as a config, and builds one for each arm.
estimator:
  class: bandits.RunningMean
  params:
    start: 0.0  # optimism goes here

hydra:
  run:
    dir: outputs/${agent.name}
