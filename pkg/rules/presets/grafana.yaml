summary: The admin password that Grafana's chart makes up, and the checksum of its Secret on the pods.
why: >-
  Each render gives a new password, which a sync writes unless onSync is keep. The Secret's other keys stay visible, but
  a change to them no longer restarts the pods. Do not use it if your values set adminPassword.
sources:
  - https://github.com/grafana/helm-charts/issues/3399
rules:
  - target: {kind: Secret, name: "(.+-)?grafana"}
    paths: [data.admin-password]
  - target: {kind: (Deployment|StatefulSet), name: "(.+-)?grafana"}
    paths: ['spec.template.metadata.annotations["checksum/secret"]']
