# @package hydra.callbacks

versions:
  _target_: cfgkit.plugin.versions_callback.VersionsCallback
  # PEP 508 requirements, such as "torch>=2" or "python>=3.10".
  require: []
  # error or warn
  on_failure: error
