apiVersion: v1
kind: ConfigMap
metadata: {name: seed, annotations: {kustomize.toolkit.fluxcd.io/ssa: IfNotPresent, argocd.argoproj.io/sync-wave: "shown(1|2)"}}
data: {mode: hidden(a|b)}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: tuned, labels: {helm.toolkit.fluxcd.io/driftDetection: Disabled}}
data: {mode: hidden(a|b)}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: merged, annotations: {kustomize.toolkit.fluxcd.io/ssa: Merge}}
data: {mode: shown(a|b)}
