# Adds the driftrules sidecar to Argo CD's own install manifests. See docs/install.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: repo-server.yaml
