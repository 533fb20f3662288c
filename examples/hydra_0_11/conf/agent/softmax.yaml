agent:
  name: softmax
  class: bandits.Softmax
  params:
    arms: ???  # set in train.py
    # Lower is greedier.
    temperature: 0.1
    estimator: ${estimator}
    seed: ${budget.seed}
