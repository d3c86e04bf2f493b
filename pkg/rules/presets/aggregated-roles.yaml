summary: The rules of a ClusterRole that has an aggregationRule.
why: >-
  Kubernetes fills them in from other roles. An ordinary role's rules stay visible, and so does the
  aggregationRule itself.
sources:
  - https://github.com/fluxcd/helm-controller/issues/1419
rules:
  - target: {kind: ClusterRole, has: [aggregationRule]}
    paths: [rules]
