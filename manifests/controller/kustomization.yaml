# The driftrules controller, for Argo CD's own namespace. It reads driftrules.yaml from the ConfigMap "driftrules",
# which you add. See docs/controller.md and examples/controller.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: argocd
labels:
  - pairs: {app.kubernetes.io/name: driftrules-controller}
    includeSelectors: true
resources:
  - deployment.yaml
  - rbac.yaml
