model:
  network:
    cls: classifiers.Mlp
    params:
      hidden: 8
      lr: 0.1
      seed: ${seed}
