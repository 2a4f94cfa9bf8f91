version: "2"

run:
  tests: true
  build-tags: [slow]

linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, misspell, nilnesserr, revive, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
  settings:
    misspell:
      ignore-rules: [cancelled]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/pawl/pawl]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
