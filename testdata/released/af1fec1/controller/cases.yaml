# spec is the Application's own. The controller adds entries and, with respect, the sync option. Then people append addedLater.
absent-fields:
  spec: {project: default}
  respect: true
  entries:
    - {group: apps, kind: Deployment, name: web, namespace: demo, jsonPointers: [/spec/replicas, /spec/paused]}
    - {kind: Service, jqPathExpressions: ['.spec.ports[]? | select(.name == "größe") | .nodePort'], managedFieldsManagers: [cloud-controller]}
empty-policy:
  spec: {project: default, ignoreDifferences: [], syncPolicy: {}}
  respect: true
  entries: [&replicas {group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}]
empty-options:
  spec: {project: default, syncPolicy: {syncOptions: []}}
  respect: true
beside-hand-written:
  spec:
    project: default
    ignoreDifferences: [{kind: Service, jsonPointers: [/spec/clusterIP]}]
    syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true]}
  respect: true
  entries: [*replicas]
  addedLater: [{group: batch, kind: Job, jsonPointers: [/spec/suspend]}]
hand-written-respect-and-copy:
  spec: {project: default, syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}}
  entries: [*replicas]
  addedLater: [*replicas]
