# @package hydra.callbacks

preflight:
  _target_: cfgkit.plugin.preflight_callback.PreflightCallback
  # Check, and exit without running a job.
  only: false
  # Globs of the keys that your code sets, such as "model.num_classes" or "*.params".
  filled_in_code: []
