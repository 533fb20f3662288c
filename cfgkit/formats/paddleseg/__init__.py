"""PaddleSeg's YAML configs."""
