version: "2"

run:
  timeout: 20m
  allow-serial-runners: true
  build-tags: [e2e]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        commands:
          files: ["!**/cmd/**", "!**/internal/cli/**", "!$test"]
          deny:
            - pkg: github.com/driftrules/driftrules/internal/cli
              desc: only main imports the commands
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/driftrules/driftrules]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
