summary: The data of a Secret or ConfigMap that Reflector fills in from another.
why: >-
  Git holds an empty shell with the reflects annotation, and a sync would empty it again. The source, and the
  annotation that names it, stay visible.
sources:
  - https://github.com/emberstack/kubernetes-reflector/issues/378
controller: reflector
rules:
  - target: {kind: (Secret|ConfigMap), annotationSelector: reflector.v1.k8s.emberstack.com/reflects}
    paths: [data]
