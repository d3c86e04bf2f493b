summary: A CRD's preserveUnknownFields, while Git holds false.
why: >-
  The API server drops that value, and Argo CD 3 no longer ignores the field by itself. A true in Git stays visible. An old
  CRD that still has true in the cluster is not noticed, so switch those over first.
sources:
  - https://github.com/argoproj/argo-cd/issues/6401
  - https://github.com/actions/actions-runner-controller/issues/4137
rules:
  - target: {kind: CustomResourceDefinition}
    paths: [spec.preserveUnknownFields]
    defaultsTo: false
