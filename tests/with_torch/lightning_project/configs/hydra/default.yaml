defaults:
  - override job_logging: default

run:
  dir: ${paths.log_dir}/${task_name}/${now:%Y-%m-%d_%H-%M-%S}
sweep:
  dir: ${paths.log_dir}/sweeps/${now:%Y-%m-%d_%H-%M-%S}

job_logging:
  handlers:
    file:
      filename: ${hydra.runtime.output_dir}/${task_name}.log
