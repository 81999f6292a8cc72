version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, misspell, nilerr, rowserrcheck, unconvert, usestdlibvars]
  settings:
    errcheck:
      check-type-assertions: true
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
