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
      # The layers of docs/architecture.md, from the bottom.
      rules:
        # Paths, patterns, kinds and files know nothing of rules.
        base:
          list-mode: lax
          files:
            - "**/internal/{argocm,check,condition,fieldpath,hazard,jq,kinds,manifest,pattern,settings,spelling,version,yamlfile}/**"
            - "!$test"
          allow:
            - github.com/driftrules/driftrules/internal/argocm
            - github.com/driftrules/driftrules/internal/check
            - github.com/driftrules/driftrules/internal/condition
            - github.com/driftrules/driftrules/internal/fieldpath
            - github.com/driftrules/driftrules/internal/hazard
            - github.com/driftrules/driftrules/internal/jq
            - github.com/driftrules/driftrules/internal/kinds
            - github.com/driftrules/driftrules/internal/manifest
            - github.com/driftrules/driftrules/internal/pattern
            - github.com/driftrules/driftrules/internal/settings
            - github.com/driftrules/driftrules/internal/spelling
            - github.com/driftrules/driftrules/internal/version
            - github.com/driftrules/driftrules/internal/yamlfile
          deny:
            - {pkg: github.com/driftrules/driftrules/, desc: imports point down}
            - {pkg: github.com/argoproj/, desc: the compiler builds without Argo CD}
        # The format knows nothing of compiling.
        format:
          list-mode: lax
          files:
            - "**/pkg/rules/**"
            - "!$test"
          allow:
            - github.com/driftrules/driftrules/internal/argocm
            - github.com/driftrules/driftrules/internal/check
            - github.com/driftrules/driftrules/internal/condition
            - github.com/driftrules/driftrules/internal/fieldpath
            - github.com/driftrules/driftrules/internal/hazard
            - github.com/driftrules/driftrules/internal/jq
            - github.com/driftrules/driftrules/internal/kinds
            - github.com/driftrules/driftrules/internal/manifest
            - github.com/driftrules/driftrules/internal/pattern
            - github.com/driftrules/driftrules/internal/settings
            - github.com/driftrules/driftrules/internal/spelling
            - github.com/driftrules/driftrules/internal/version
            - github.com/driftrules/driftrules/internal/yamlfile
          deny:
            - {pkg: github.com/driftrules/driftrules/, desc: imports point down}
            - {pkg: github.com/argoproj/, desc: the compiler builds without Argo CD}
        # The translator knows nothing of Argo CD.
        translator:
          list-mode: lax
          files:
            - "**/pkg/normalizers/**"
            - "**/internal/{draft,fields,rulesfile,selection}/**"
            - "!$test"
          allow:
            - github.com/driftrules/driftrules/internal/argocm
            - github.com/driftrules/driftrules/internal/check
            - github.com/driftrules/driftrules/internal/condition
            - github.com/driftrules/driftrules/internal/fieldpath
            - github.com/driftrules/driftrules/internal/hazard
            - github.com/driftrules/driftrules/internal/jq
            - github.com/driftrules/driftrules/internal/kinds
            - github.com/driftrules/driftrules/internal/manifest
            - github.com/driftrules/driftrules/internal/pattern
            - github.com/driftrules/driftrules/internal/settings
            - github.com/driftrules/driftrules/internal/spelling
            - github.com/driftrules/driftrules/internal/version
            - github.com/driftrules/driftrules/internal/yamlfile
            - github.com/driftrules/driftrules/internal/fields
            - github.com/driftrules/driftrules/internal/selection
            - github.com/driftrules/driftrules/pkg/rules
          deny:
            - {pkg: github.com/driftrules/driftrules/, desc: imports point down}
            - {pkg: github.com/argoproj/, desc: the compiler builds without Argo CD}
        # The dialect knows nothing of where its entries go.
        dialect:
          list-mode: lax
          files:
            - "**/pkg/ignoredifferences/**"
            - "!$test"
          allow:
            - github.com/driftrules/driftrules/internal/argocm
            - github.com/driftrules/driftrules/internal/check
            - github.com/driftrules/driftrules/internal/condition
            - github.com/driftrules/driftrules/internal/fieldpath
            - github.com/driftrules/driftrules/internal/hazard
            - github.com/driftrules/driftrules/internal/jq
            - github.com/driftrules/driftrules/internal/kinds
            - github.com/driftrules/driftrules/internal/manifest
            - github.com/driftrules/driftrules/internal/pattern
            - github.com/driftrules/driftrules/internal/settings
            - github.com/driftrules/driftrules/internal/spelling
            - github.com/driftrules/driftrules/internal/version
            - github.com/driftrules/driftrules/internal/yamlfile
            - github.com/driftrules/driftrules/internal/selection
            - github.com/driftrules/driftrules/pkg/
          deny:
            - {pkg: github.com/driftrules/driftrules/, desc: imports point down}
        # What reads or renders objects knows nothing of the jobs.
        sources:
          list-mode: lax
          files:
            - "**/internal/{argoapi,argoapp,cluster,render,rewrite}/**"
            - "!$test"
          deny:
            - {pkg: github.com/driftrules/driftrules/internal/diff, desc: imports point down}
            - {pkg: github.com/driftrules/driftrules/internal/gitops, desc: imports point down}
            - {pkg: github.com/driftrules/driftrules/internal/migrate, desc: imports point down}
            - {pkg: github.com/driftrules/driftrules/internal/argoimport, desc: imports point down}
            - {pkg: github.com/driftrules/driftrules/internal/flux, desc: imports point down}
            - {pkg: github.com/driftrules/driftrules/internal/terraform, desc: imports point down}
            - {pkg: github.com/driftrules/driftrules/internal/lint, desc: imports point down}
            - {pkg: github.com/driftrules/driftrules/internal/report, desc: imports point down}
            - {pkg: github.com/driftrules/driftrules/internal/suggest, desc: imports point down}
        # Only the commands start a service.
        services:
          list-mode: lax
          files:
            - "$all"
            - "!**/cmd/**"
            - "!**/e2e/**"
            - "!**/internal/{cli,controller,plugin}/**"
            - "!$test"
          deny:
            - {pkg: github.com/driftrules/driftrules/internal/controller, desc: imports point down}
            - {pkg: github.com/driftrules/driftrules/internal/plugin, desc: imports point down}
        # Only main imports the commands, and only tests the tests' helpers.
        commands:
          list-mode: lax
          files:
            - "**/internal/**"
            - "**/pkg/**"
            - "!$test"
          deny:
            - {pkg: github.com/driftrules/driftrules/internal/cli, desc: imports point down}
            - {pkg: github.com/driftrules/driftrules/e2e, desc: for tests only}
            - {pkg: github.com/driftrules/driftrules/internal/argotest, desc: for tests only}
            - {pkg: github.com/driftrules/driftrules/internal/growth, desc: for tests only}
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
