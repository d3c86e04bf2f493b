//go:build e2e

package e2e_test

// Manifests that several scenarios start from.
const (
	webDeployment = `
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {tier: web}
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: app
          image: app:1
          resources: {requests: {cpu: 100m}}
` + proxyContainer

	proxyContainer = `
        - name: proxy
          image: proxy:1
          resources: {requests: {cpu: 10m}}
`

	webService = `
apiVersion: v1
kind: Service
metadata:
  name: web
  annotations: {string1/string2: git, owner: shop}
spec:
  selector: {app: web}
  ports: [{port: 80}]
`

	settingsConfigMap = `
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data: {leader: git, lease: git, colour: blue}
`
)
