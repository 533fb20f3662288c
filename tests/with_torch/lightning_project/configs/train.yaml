defaults:
  - _self_
  - data: default
  - model: default
  - callbacks: default
  - trainer: default
  - paths: default
  - hydra: default

task_name: train
seed: 0
ckpt_path: null
