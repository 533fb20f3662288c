defaults:
  - model: mlp # written for Hydra 0.11, with `cls` and `params`
  - debug: null
  - hydra/output: cfgkit
  - hydra/callbacks: [datasets, versions]

seed: 0
epochs: 30
workers: 2
train_samples: 300

model:
  validation_ds:
    ds_item: splits
    splits: [clean, noisy] # there is also `shifted`
    samples: 400
    val_dl_idx: 0

hydra:
  job:
    chdir: false
  callbacks:
    run:
      seed: ${seed}
      exclude: [workers]
    versions:
      require: [python>=3.10, hydra-core>=1.3.2]
