# Needs the sidecar: see docs/install.md.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: agent
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://github.com/driftrules/driftrules
    path: examples/sidecar/agent
    plugin:
      name: driftrules
      parameters:
        - name: helm.parameters
          map: {image: "nginx:1.27"}
  destination:
    server: https://kubernetes.default.svc
    namespace: agent
