version: 1
rules:
  - paths: ["/spec/replicas"]
    target: {group: apps, version: v1, kind: "(Deployment|StatefulSet)", name: "(web|db)"}
  - paths: [""]
    target: {group: "^$", kind: ConfigMap}
