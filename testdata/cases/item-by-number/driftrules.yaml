version: 1
rules:
  - target: {kind: Service}
    paths: ["spec.ports[port=443].targetPort"]
