# @package hydra.callbacks

versions:
  _target_: cfgkit.plugin.versions_callback.VersionsCallback
  # PEP 508 requirements, such as "torch>=2" or "python>=3.10".
  require: []
  # Such as requirements.txt, pyproject.toml or environment.yml, from the launch directory.
  files: []
  # error or warn
  on_failure: error
