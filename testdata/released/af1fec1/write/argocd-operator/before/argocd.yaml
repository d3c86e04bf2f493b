apiVersion: argoproj.io/v1beta1
kind: ArgoCD
metadata: {name: argocd}
spec:
  extraConfig:
    url: https://argocd.example.com
