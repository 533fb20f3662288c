_target_: data.Points
data_dir: ${paths.data_dir}
