defaults:
  - debug: null
  - hydra/output: cfgkit
  - hydra/callbacks: [datasets, versions]

seed: 0
epochs: 10
workers: 1
devices: 1

model:
  hidden: 64
  lr: 0.01
  batch_size: 64
  validation_ds:
    ds_item: splits
    splits: [clean, noisy, shifted]
    batch_size: ${model.batch_size}
    val_dl_idx: 0

hydra:
  job:
    chdir: false
  callbacks:
    run:
      seed: ${seed}
      # Not in the name, so that `epochs=20 hydra.callbacks.run.resume=latest` trains the same run on.
      exclude: [epochs, workers]
    versions:
      require: [lightning>=2.2, scikit-learn, matplotlib]
