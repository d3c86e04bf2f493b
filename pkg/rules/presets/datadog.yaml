summary: The cluster agent's token, its checksum on the pods, and the install id and time, which Datadog's chart makes up.
why: >-
  Each render gives new values, and each sync then restarts every agent, unless onSync is keep. API keys stay visible.
  Do not use it if your values set clusterAgent.token: a change to that would be hidden.
sources:
  - https://github.com/DataDog/helm-charts/issues/1632
rules:
  - target: {kind: Secret, name: "*-cluster-agent"}
    paths: [data.token]
  - target: {kind: ConfigMap, name: "*-kpi-telemetry-configmap"}
    paths: [data.install_id, data.install_time]
  - target: {kind: (Deployment|DaemonSet)}
    paths: ['spec.template.metadata.annotations["checksum/clusteragent_token"]']
