- id: aspectry-check
  name: aspectry check
  description: Finds problems in rule files, and brings kb.ttl up to date with them.
  entry: aspectry check .
  language: python
  always_run: true  # pre-commit names no deleted file
  pass_filenames: false
- id: aspectry-fmt
  name: aspectry fmt
  description: Formats rule files.
  entry: aspectry fmt
  language: python
  files: \.rules$
  require_serial: true
