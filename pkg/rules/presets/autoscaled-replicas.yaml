summary: The replicas of a workload that a HorizontalPodAutoscaler or a KEDA ScaledObject in the same app targets.
why: >-
  The autoscaler owns the count. Every other workload's replicas stay visible. Needs the manifests.
sources:
  - https://github.com/argoproj/argo-cd/issues/5105
  - https://github.com/kedacore/keda/issues/5572
controller: kube-controller-manager
rules:
  - when: autoscaled
    paths: [spec.replicas]
