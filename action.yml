name: driftrules
description: Predict Argo CD drift, lint ignoreDifferences, and check that the entries compiled from driftrules.yaml are not stale.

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
  predict:
    description: Whether predicted drift fails the step (true), is only annotated and summarised (warn), or is not looked for (false).
    default: warn
  predict-strict:
    description: Whether drift that is only likely, an unknown kind or a skipped Application fails the step too.
    default: "false"
  allow-remote:
    description: Whether to download remote charts and repositories. They are cached between runs.
    default: "false"
  argocd-version:
    description: The release of Argo CD to behave as, such as 3.4.
    default: ""
  clusters:
    description: A file of cluster Secrets, for ApplicationSets.
    default: ""
  crds:
    description: Files, folders or charts with the schemas of custom kinds, one on each line.
    default: ""
  exclude:
    description: Globs for the files and folders to leave out, one on each line.
    default: ""
  checkouts:
    description: Other repositories that are on disk, one URL=DIR on each line.
    default: ""
  plugins:
    description: Plugins that only run kustomize, helm or directory, one NAME=RENDERER on each line.
    default: ""

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version: "1.26"
        cache: false
    - uses: actions/cache@v4
      with:
        path: |
          ${{ runner.temp }}/driftrules-cache
          ${{ runner.temp }}/driftrules-downloads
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
        INPUT_PREDICT: ${{ inputs.predict }}
        INPUT_PREDICT_STRICT: ${{ inputs.predict-strict }}
        INPUT_ARGOCD_VERSION: ${{ inputs.argocd-version }}
        INPUT_CLUSTERS: ${{ inputs.clusters }}
        INPUT_CRDS: ${{ inputs.crds }}
        INPUT_EXCLUDE: ${{ inputs.exclude }}
        INPUT_CHECKOUTS: ${{ inputs.checkouts }}
        INPUT_PLUGINS: ${{ inputs.plugins }}
        INPUT_ALLOW_REMOTE: ${{ inputs.allow-remote }}
        DRIFTRULES_FILE: ${{ inputs.rules }}
        DRIFTRULES_CACHE: ${{ runner.temp }}/driftrules-downloads
      run: |
        flags=()
        add() { while read -r value; do [ -z "$value" ] || flags+=("--$1=$value"); done <<< "$2"; }
        add argocd-version "$INPUT_ARGOCD_VERSION"
        add crds "$INPUT_CRDS"
        add exclude "$INPUT_EXCLUDE"
        lint_flags=("${flags[@]}")
        add clusters "$INPUT_CLUSTERS"
        add checkout "$INPUT_CHECKOUTS"
        add plugin "$INPUT_PLUGINS"
        add allow-remote "$INPUT_ALLOW_REMOTE"

        status=0
        if [ "$INPUT_LINT" = true ]; then
          driftrules lint --output=github --strict="$INPUT_STRICT" "${lint_flags[@]}" -- "$INPUT_PATH" || status=$?
        fi
        if [ "$INPUT_CHECK" = true ]; then
          driftrules compile --check --write="$INPUT_PATH" "${flags[@]}" || status=$?
        fi
        if [ "$INPUT_PREDICT" = true ] || [ "$INPUT_PREDICT" = warn ]; then
          code=0
          driftrules predict --repo="$INPUT_PATH" --output=github --strict="${INPUT_PREDICT_STRICT:-false}" "${flags[@]}" || code=$?
          [ "$code" -le 1 ] || echo "::warning title=driftrules predict::The prediction is not complete. The log of this step says why."
          [ "$code" = 0 ] || [ "$INPUT_PREDICT" = warn ] || status=$code
          # The first run has printed the notes and given the exit code.
          driftrules predict --repo="$INPUT_PATH" --output=markdown "${flags[@]}" >> "${GITHUB_STEP_SUMMARY:-/dev/null}" 2> /dev/null || true
        fi
        exit "$status"
