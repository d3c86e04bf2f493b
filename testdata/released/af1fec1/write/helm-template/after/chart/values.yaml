name: a
url: https://argocd.example.com
