# @package hydra.callbacks

datasets:
  _target_: cfgkit.plugin.datasets_callback.DatasetsCallback
  # The keys of the sections to check. With null, the callback finds them.
  sections: null
