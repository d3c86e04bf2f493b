apiVersion: v1
kind: Secret
metadata: {name: dd-cluster-agent}
data: {token: hidden(Cg==|bGl2ZQ==), api-key: shown(Cg==|bGl2ZQ==)}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: dd-kpi-telemetry-configmap}
data: {install_id: hidden(a|b), install_time: "hidden(1|2)", install_type: shown(a|b)}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: dd}
spec:
  template:
    metadata:
      annotations: {checksum/clusteragent_token: hidden(a|b), checksum/api_key: shown(a|b)}
    spec:
      containers:
        - name: app
          image: app
---
apiVersion: v1
kind: Secret
metadata: {name: vault-agent}
data: {token: shown(Cg==|bGl2ZQ==)}
