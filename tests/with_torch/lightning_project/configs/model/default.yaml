_target_: model.Line
lr: 0.2
