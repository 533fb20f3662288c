site_name: cfgkit
strict: true
theme:
  name: readthedocs
  highlightjs: false
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - index.md
  - Move to Hydra 1.4:
      - migrate.md
      - errors.md
      - compose-proof.md
      - run-proof.md
      - checkpoints.md
      - legacy.md
      - rules.md
      - code-rules.md
      - findings.md
  - Datasets:
      - datasets.md
      - lightning-project.md
      - lightning.md
      - other-trainers.md
      - nemo.md
  - Runs:
      - runs.md
      - resuming.md
      - records.md
      - pruning.md
      - clusters.md
  - Checks before the queue:
      - preflight.md
      - versions.md
  - Other formats:
      - formats.md
      - objects.md
  - Look up:
      - reference.md
      - limits.md
      - benchmarks.md
      - benchmark-inputs.md
