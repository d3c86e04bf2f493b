version: 2
project_name: driftrules

before:
  hooks:
    - make completions

builds:
  - &build
    id: driftrules
    main: ./cmd/driftrules
    binary: driftrules
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/driftrules/driftrules/internal/base/settings.release={{ .Tag }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *build
    id: cmp-server
    main: ./cmd/cmp-server
    binary: cmp-server
    goos: [linux]

archives:
  - name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    allow_different_binary_count: true
    files:
      - LICENSE
      - README.md
      - plugin.yaml
      - driftrules.schema.json
      - src: bin/completions/*
        dst: completions

checksum:
  name_template: checksums.txt
