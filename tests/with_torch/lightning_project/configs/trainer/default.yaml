_target_: lightning.Trainer
default_root_dir: ${paths.output_dir}
accelerator: cpu
devices: 1
max_epochs: 4
logger: false
enable_progress_bar: false
enable_model_summary: false
