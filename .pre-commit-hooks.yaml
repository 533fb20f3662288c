- id: cfgkit-migrate
  name: cfgkit migrate
  description: Fail while the project has configs, code or commands for an old Hydra.
  entry: cfgkit migrate
  args: [--check, .]
  language: python
  files: \.(ya?ml|py|sh|md)$
  pass_filenames: false
