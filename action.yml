name: driftrules
description: Lint Argo CD's ignoreDifferences, and check that the entries compiled from driftrules.yaml are not stale.

inputs:
  path:
    description: The file or directory to look at.
    default: .
  rules:
    description: A central rules file, if it is not driftrules.yaml in the repository's root.
    default: ""
  lint:
    description: Whether to run lint.
    default: "true"
  strict:
    description: Whether lint's warnings fail the step too.
    default: "false"
  check:
    description: Whether to run compile --check. Turn it off while the repository has no rules file.
    default: "true"

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version: "1.26"
        cache: false
    - uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/driftrules-cache
        key: driftrules-${{ runner.os }}-${{ runner.arch }}-${{ github.sha }}
        restore-keys: driftrules-${{ runner.os }}-${{ runner.arch }}-
    - name: Build driftrules
      shell: bash
      env:
        CGO_ENABLED: "0"
        GOCACHE: ${{ runner.temp }}/driftrules-cache
        GOBIN: ${{ runner.temp }}/driftrules-bin
      run: |
        go install -C "$GITHUB_ACTION_PATH" ./cmd/driftrules
        echo "$GOBIN" >> "$GITHUB_PATH"
    - name: Run driftrules
      shell: bash
      # Inputs reach the script as variables, so that they stay text.
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_LINT: ${{ inputs.lint }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_CHECK: ${{ inputs.check }}
        DRIFTRULES_FILE: ${{ inputs.rules }}
      run: |
        status=0
        if [ "$INPUT_LINT" = true ]; then
          driftrules lint --output=github --strict="$INPUT_STRICT" -- "$INPUT_PATH" || status=$?
        fi
        if [ "$INPUT_CHECK" = true ]; then
          driftrules compile --check --write="$INPUT_PATH" || status=$?
        fi
        exit "$status"
