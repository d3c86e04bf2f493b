version: 1
onSync: keep
presets: [autoscaled-replicas, restarted-at]
marks: true
allow: [unknown-kind]
rules:
  - name: vpa
    reason: The VPA resizes the app container.
    target:
      group: apps
      version: v1
      kind: Deployment
      name: web-*
      namespace: demo
      labelSelector: tier=web
      annotationSelector: autoscaled in (true)
      has: [spec.replicas]
    except: [{name: web-canary}]
    paths:
      - spec.template.spec.containers[name=app].resources
      - /metadata/annotations/example.com/owner
  - target: {kind: Deployment}
    annotations: [checksum/*]
    labels: [{regex: ^bui}]
    managers: [rightsizer]
  - target: {kind: ConfigMap, name: seed}
    all: true
  - target: {kind: Deployment}
    paths: [spec.revisionHistoryLimit]
    omit: true
  - target: {kind: Deployment}
    paths: [spec.minReadySeconds]
    omitWhen: 0
  - target: {kind: Deployment, name: web-shop}
    jq: [.spec.progressDeadlineSeconds]
  - target: {kind: VirtualService}
    paths: ["spec.http[*].route[*].weight"]
    allow: [frozen-list]
defaults:
  - target: {group: core, kind: Service}
    annotations: [cloud.google.com/*]
    paths: [spec.externalTrafficPolicy]
    managers: [cloud-controller]
applications:
  - select: {name: team-*, project: payments, labelSelector: env=prod}
    onSync: overwrite
    presets: [restarted-at]
    marks: false
    allow: [broad-ignore]
    rules:
      - target: {kind: Deployment}
        paths: [spec.paused]
