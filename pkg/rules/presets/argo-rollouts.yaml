summary: The rollouts-pod-template-hash in the selector of a Service that a Rollout in the same app switches.
why: >-
  The Rollout controller points its active, preview, stable and canary Services at one ReplicaSet each. The rest of the
  selector, and every other Service, stay visible. Needs the manifests.
sources:
  - https://github.com/argoproj/argo-rollouts/issues/83
  - https://github.com/argoproj/argo-rollouts/issues/4541
controller: rollouts-controller
rules:
  - when: rolled-out
    target: {kind: Service}
    paths: [spec.selector.rollouts-pod-template-hash]
