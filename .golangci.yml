version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, funlen, lll, misspell, nilerr, rowserrcheck, unconvert, usestdlibvars]
  settings:
    errcheck:
      check-type-assertions: true
    funlen:
      lines: 60
      statements: 45
    lll:
      line-length: 120
  exclusions:
    rules:
      # A table of cases is long, and still one idea.
      - linters: [funlen]
        path: _test\.go
      # A struct tag cannot be wrapped.
      - linters: [lll]
        source: '(jsonschema|doc):"'
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
