defaults:
  - _self_
  - data: default
  - model: default
  - trainer: default
  - paths: default
  - hydra: default

task_name: eval
ckpt_path: ???
