agent:
  name: greedy
  class: bandits.EpsilonGreedy
  params:
    arms: ???  # set in train.py
    epsilon: 0.1
    estimator: ${estimator}
    seed: ${budget.seed}
