version: 1
rules:
  - target: {kind: ConfigMap, annotationSelector: "owner in (x,y)", has: [data.tls.crt]}
    paths: [data.a]
