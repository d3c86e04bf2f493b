summary: The HTTP route weights of a VirtualService that a Rollout in the same app shifts traffic through.
why: >-
  The Rollout controller moves the weights during a canary. Hosts, matches and every other VirtualService stay visible.
  Needs the manifests. Refused under onSync: keep, where a sync would never apply Git's other changes to the routes.
sources:
  - https://github.com/argoproj/argo-rollouts/issues/3854
controller: rollouts-controller
rules:
  - when: rolled-out
    target: {group: networking.istio.io, kind: VirtualService}
    paths: ["spec.http[*].route[*].weight"]
