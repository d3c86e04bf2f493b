summary: The pod annotation and the STAKATER_ variables with which Reloader restarts a workload that opts in.
why: >-
  Reloader changes the pod template when a ConfigMap or a Secret changes, and undoing that restarts the pods again.
  Other variables, and workloads without one of Reloader's annotations, stay visible. Under onSync: keep, a sync also
  keeps the order of env as it is in the cluster, so sync once without RespectIgnoreDifferences when Git reorders variables.
sources:
  - https://github.com/stakater/Reloader/issues/333
  - https://github.com/stakater/Reloader/issues/1015
rules:
  - when: reloaded
    target: {kind: (Deployment|StatefulSet|DaemonSet)}
    paths:
      - spec.template.metadata.annotations["reloader.stakater.com/last-reloaded-from"]
      - spec.template.spec.containers[*].env[name=STAKATER_*_CONFIGMAP]
      - spec.template.spec.containers[*].env[name=STAKATER_*_SECRET]
