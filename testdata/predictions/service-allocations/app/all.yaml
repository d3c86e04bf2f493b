apiVersion: v1
kind: Service
metadata: {name: families}
spec: {ipFamilyPolicy: PreferDualStack, ipFamilies: [], ports: [{port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: addresses}
spec: {clusterIPs: [], externalIPs: [], ports: [{port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: health}
spec: {type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 0, ports: [{port: 80}]}
