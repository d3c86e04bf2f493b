# Every way to write a path and a pattern, and the typos that are read as what was meant.
version: 1
onSync: overwrite
allow: [frozen-list, frozen-object, breaks-sync, removed-item, one-sided-condition, shifted-index, rounded-number, not-a-path,
  unknown-kind, broad-ignore, hidden-deletions]
rules:
  - target: {kind: deployment, group: apps/v1, name: "web-(shop|blog)"}
    paths:
      - .spec.paused
      - metadata.annotations["example.com/owner"]
      - spec.template.spec.containers[name=pro*].ports[containerPort=443].name
      - spec.template.spec.containers[].env[name=B]
  - target: {apiVersion: apps/v1, kind: "(Deployment|Job)", name: web-can.*}
    paths: spec.replicas
---
version: 1
rules:
  - target: {kind: Service}
    paths: [/spec/ports/*/nodePort]
  - target: {kind: VirtualService}
    paths: ["spec.gateways[0]", /spec/gateways/1]
  - target: {kind: ConfigMap, name: seed}
    paths: [""]
