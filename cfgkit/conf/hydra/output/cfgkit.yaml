# @package hydra

# The callback knows `${cfgkit.dir:}` by its text. Any other directory is the app's own, and is kept.
run:
  dir: ${cfgkit.dir:}
sweep:
  dir: ${cfgkit.dir:}
  subdir: ${cfgkit.job_dir:}

# <prefix>/<root>/<name>/<group>/seed-<seed>/<timestamp>
callbacks:
  run:
    _target_: cfgkit.plugin.run_callback.RunCallback
    # Hydra resolves these in order, and a setting that fails would end in a traceback. This checks them first.
    _job: ${cfgkit.job_dir:}
    prefix: null
    root: outputs
    name: null
    exclude: []
    group: null
    seed: null
    timestamp: true
    layout: nested
    resume: null
    force: false
    patch: true
    lightning: true
    attach: false
    ranks: true
    rank_timeout: 300
