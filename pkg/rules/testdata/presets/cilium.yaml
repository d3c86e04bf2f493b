apiVersion: v1
kind: Secret
metadata: {name: cilium-ca}
data: {ca.crt: hidden(Cg==|bGl2ZQ==), ca.key: hidden(Cg==|bGl2ZQ==), extra: shown(Cg==|bGl2ZQ==)}
---
apiVersion: v1
kind: Secret
metadata: {name: hubble-server-certs}
data: {ca.crt: hidden(Cg==|bGl2ZQ==), tls.crt: hidden(Cg==|bGl2ZQ==), tls.key: hidden(Cg==|bGl2ZQ==)}
---
apiVersion: v1
kind: Secret
metadata: {name: hubble-relay-client-certs}
data: {ca.crt: hidden(Cg==|bGl2ZQ==), tls.crt: hidden(Cg==|bGl2ZQ==), tls.key: hidden(Cg==|bGl2ZQ==)}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: hubble-ca-cert}
data: {ca.crt: hidden(a|b)}
---
apiVersion: v1
kind: Secret
metadata: {name: hubble-ui-ingress-certs}
data: {ca.crt: shown(Cg==|bGl2ZQ==), tls.crt: shown(Cg==|bGl2ZQ==), tls.key: shown(Cg==|bGl2ZQ==)}
