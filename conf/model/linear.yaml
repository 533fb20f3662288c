model:
  network:
    cls: classifiers.Linear
    params:
      lr: 0.1
