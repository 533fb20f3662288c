data_dir: data
log_dir: logs
output_dir: ${hydra:runtime.output_dir}
