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
    - lll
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
    lll:
      line-length: 140
      tab-width: 4
    depguard:
      # The layers of docs/architecture.md, from the bottom. Each may import only itself and those before it here.
      rules:
        base:
          list-mode: lax
          files: ["**/internal/base/**", "!$test"]
          allow:
            - github.com/driftrules/driftrules/internal/base
          deny:
            - {pkg: github.com/driftrules/driftrules/, desc: imports point down}
        format:
          list-mode: lax
          files: ["**/pkg/rules/**", "!$test"]
          allow:
            - github.com/driftrules/driftrules/internal/base
            - github.com/driftrules/driftrules/pkg/rules
          deny:
            - {pkg: github.com/driftrules/driftrules/, desc: imports point down}
        compiler:
          list-mode: lax
          files: ["**/internal/compiler/**", "!$test"]
          allow:
            - github.com/driftrules/driftrules/internal/base
            - github.com/driftrules/driftrules/pkg/rules
            - github.com/driftrules/driftrules/internal/compiler
          deny:
            - {pkg: github.com/driftrules/driftrules/, desc: imports point down}
        translator:
          list-mode: lax
          files: ["**/pkg/normalizers/**", "**/pkg/ignoredifferences/**", "!$test"]
          allow:
            - github.com/driftrules/driftrules/internal/base
            - github.com/driftrules/driftrules/internal/compiler
            - github.com/driftrules/driftrules/pkg
          deny:
            - {pkg: github.com/driftrules/driftrules/, desc: imports point down}
        argocd:
          list-mode: lax
          files: ["**/internal/argocd/**", "!$test"]
          allow:
            - github.com/driftrules/driftrules/internal/base
            - github.com/driftrules/driftrules/internal/compiler
            - github.com/driftrules/driftrules/internal/argocd
            - github.com/driftrules/driftrules/pkg
          deny:
            - {pkg: github.com/driftrules/driftrules/, desc: imports point down}
        load:
          list-mode: lax
          files: ["**/internal/load/**", "!$test"]
          allow:
            - github.com/driftrules/driftrules/internal/base
            - github.com/driftrules/driftrules/internal/compiler
            - github.com/driftrules/driftrules/internal/argocd
            - github.com/driftrules/driftrules/internal/load
            - github.com/driftrules/driftrules/pkg
          deny:
            - {pkg: github.com/driftrules/driftrules/, desc: imports point down}
        # No job imports another: what two of them need belongs further down.
        job:
          list-mode: lax
          files: ["**/internal/job/**", "!$test"]
          allow:
            - github.com/driftrules/driftrules/internal/base
            - github.com/driftrules/driftrules/internal/compiler
            - github.com/driftrules/driftrules/internal/argocd
            - github.com/driftrules/driftrules/internal/load
            - github.com/driftrules/driftrules/pkg
          deny:
            - {pkg: github.com/driftrules/driftrules/, desc: imports point down}
        report:
          list-mode: lax
          files: ["**/internal/report/**", "!$test"]
          allow:
            - github.com/driftrules/driftrules/internal/base
            - github.com/driftrules/driftrules/internal/compiler
            - github.com/driftrules/driftrules/internal/argocd
            - github.com/driftrules/driftrules/internal/load
            - github.com/driftrules/driftrules/internal/job
            - github.com/driftrules/driftrules/internal/report
            - github.com/driftrules/driftrules/pkg
          deny:
            - {pkg: github.com/driftrules/driftrules/, desc: imports point down}
        server:
          list-mode: lax
          files: ["**/internal/server/**", "!$test"]
          allow:
            - github.com/driftrules/driftrules/internal/base
            - github.com/driftrules/driftrules/internal/compiler
            - github.com/driftrules/driftrules/internal/argocd
            - github.com/driftrules/driftrules/internal/load
            - github.com/driftrules/driftrules/internal/job
            - github.com/driftrules/driftrules/internal/report
            - github.com/driftrules/driftrules/internal/server
            - github.com/driftrules/driftrules/pkg
          deny:
            - {pkg: github.com/driftrules/driftrules/, desc: imports point down}
        cli:
          list-mode: lax
          files: ["**/internal/cli/**", "!$test"]
          allow:
            - github.com/driftrules/driftrules/internal/base
            - github.com/driftrules/driftrules/internal/compiler
            - github.com/driftrules/driftrules/internal/argocd
            - github.com/driftrules/driftrules/internal/load
            - github.com/driftrules/driftrules/internal/job
            - github.com/driftrules/driftrules/internal/report
            - github.com/driftrules/driftrules/internal/server
            - github.com/driftrules/driftrules/internal/cli
            - github.com/driftrules/driftrules/pkg
          deny:
            - {pkg: github.com/driftrules/driftrules/, desc: imports point down}
        without-argocd:
          list-mode: lax
          files: ["**/internal/base/**", "**/internal/compiler/{match,hazard}/**", "**/pkg/{rules,normalizers}/**", "!$test"]
          deny:
            - {pkg: github.com/argoproj/, desc: pkg/rules and pkg/normalizers build without Argo CD}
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
