# kubectl apply -k examples/controller
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: argocd
resources:
  - ../../manifests/controller
configMapGenerator:
  - name: driftrules
    files: [driftrules.yaml]
    # The controller reloads the file, so a change to it needs no new pod.
    options: {disableNameSuffixHash: true}
