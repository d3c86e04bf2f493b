summary: The pod annotation that kubectl rollout restart writes on a Deployment, StatefulSet or DaemonSet.
why: >-
  It drifts where Git holds an older value or an empty annotations map, and self-heal then cancels the restart.
  Other annotations stay visible.
sources:
  - https://github.com/argoproj/argo-cd/issues/3150
  - https://github.com/argoproj/argo-helm/issues/3654
rules:
  - target: {kind: (Deployment|StatefulSet|DaemonSet)}
    paths: ['spec.template.metadata.annotations["kubectl.kubernetes.io/restartedAt"]']
