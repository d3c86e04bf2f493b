summary: The labels and annotations of Kyverno's policies.kyverno.io CRDs, while they are empty maps.
why: >-
  The chart renders them as {}, which the API server drops. As soon as Git holds a label or an annotation, it is compared.
  Until then, one that is added in the cluster does not show.
sources:
  - https://github.com/kyverno/kyverno/issues/15116
  - https://github.com/kyverno/kyverno/issues/17276
rules:
  - target: {kind: CustomResourceDefinition, name: "*.policies.kyverno.io"}
    paths: [metadata.labels, metadata.annotations]
    defaultsTo: {}
