summary: Whole objects that carry one of Flux's switches, as a label or an annotation.
why: >-
  Flux stops correcting an object under reconcile: disabled, ssa: IfNotPresent, ssa: Ignore or
  driftDetection: disabled. Argo CD still creates such an object when it is missing.
sources:
  - https://github.com/fluxcd/kustomize-controller/pull/943
  - https://github.com/fluxcd/flagger/pull/1408
rules:
  - when: flux-not-applied
    all: true
  # As with Flux's root pointer, a Helm upgrade would still change these objects.
  - when: flux-drift-detection-disabled
    paths: [""]
