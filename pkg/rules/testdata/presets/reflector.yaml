apiVersion: v1
kind: Secret
metadata: {name: mirror, annotations: {reflector.v1.k8s.emberstack.com/reflects: shown(certs/web|certs/other)}}
data: {tls.crt: hidden(Cg==|bGl2ZQ==)}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: mirror, annotations: {reflector.v1.k8s.emberstack.com/reflects: config/web}}
data: {mode: hidden(a|b)}
---
apiVersion: v1
kind: Secret
metadata: {name: source, annotations: {reflector.v1.k8s.emberstack.com/reflection-allowed: "true"}}
data: {tls.crt: shown(Cg==|bGl2ZQ==)}
