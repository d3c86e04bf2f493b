# What the differential test draws from: a base for each kind, and the values that each field may take.
# A null stands for leaving the field out. Any choice of values must make a valid object.
- base:
    apiVersion: apps/v1
    kind: Deployment
    spec:
      selector: {matchLabels: {app: web}}
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: "app:1"}]}}
  fields:
    /spec/replicas: [null, 0, 1, 3]
    /spec/paused: [null, false, true]
    /spec/revisionHistoryLimit: [null, 10, 2]
    /spec/template/metadata/annotations: [null, {restarted: "1"}, {restarted: "2", team: a}]
    /spec/template/spec/nodeSelector: [null, {}, {disk: ssd}, {disk: hdd, zone: a}]
    /spec/template/spec/hostNetwork: [null, false]
    /spec/template/spec/tolerations: [null, [], [{key: a, operator: Exists}], [{key: b, value: x}, {key: a, operator: Exists}]]
    /spec/template/spec/volumes:
      - null
      - [{name: cache, emptyDir: {}}]
      - [{name: config, configMap: {name: a}}, {name: cache, emptyDir: {sizeLimit: 1024Mi}}]
    /spec/template/spec/initContainers:
      - null
      - [{name: a, image: "a:1"}, {name: b, image: "b:1"}]
      - [{name: b, image: "b:1"}, {name: a, image: "a:1"}]
      - [{name: a, image: "a:2", workingDir: /tmp}]
    /spec/template/spec/containers/0/image: ["app:1", "app:2"]
    /spec/template/spec/containers/0/args: [null, [], [--a], [--a, --b]]
    /spec/template/spec/containers/0/env:
      - null
      - [{name: A, value: "1"}, {name: B, value: ""}]
      - [{name: B, value: "2"}, {name: A, value: "1"}]
      - [{name: A, value: "1"}, {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
    /spec/template/spec/containers/0/ports:
      - null
      - [{containerPort: 80}]
      - [{containerPort: 80, protocol: TCP, name: http}, {containerPort: 443}]
    /spec/template/spec/containers/0/resources:
      [null, {}, {requests: {cpu: 1000m}}, {requests: {cpu: 1}}, {requests: {cpu: 0.5, memory: 1024Mi}, limits: {memory: 2Gi}}]
- base:
    apiVersion: apps/v1
    kind: StatefulSet
    spec:
      serviceName: db
      selector: {matchLabels: {app: db}}
      template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: "db:1"}]}}
      volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
  fields:
    /spec/replicas: [null, 1, 3]
    /spec/minReadySeconds: [null, 0, 5]
    /spec/template/spec/containers/0/image: ["db:1", "db:2"]
    /spec/template/spec/containers/0/securityContext: [null, {}, {privileged: false}, {runAsUser: 0}, {runAsUser: 999}]
- base:
    apiVersion: batch/v1
    kind: CronJob
    spec: {jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: job, image: "job:1"}]}}}}}
  fields:
    /spec/schedule: ["0 * * * *", "5 * * * *"]
    /spec/suspend: [null, false, true]
    /spec/concurrencyPolicy: [null, Allow, Forbid]
    /spec/jobTemplate/spec/template/spec/containers/0/command: [null, [run], [run, twice]]
- base: {apiVersion: v1, kind: Service, spec: {type: ClusterIP}}
  fields:
    /spec/selector: [null, {app: web}, {app: web, track: canary}]
    /spec/publishNotReadyAddresses: [null, false, true]
    /spec/externalIPs: [null, [], [192.0.2.1]]
    /spec/ports:
      - [{name: http, port: 80}]
      - [{name: http, port: 80, targetPort: 8080}]
      - [{name: https, port: 443, protocol: TCP}, {name: http, port: 80, targetPort: web}]
- base: {apiVersion: v1, kind: ConfigMap}
  fields:
    /data/colour: [null, "", blue, red]
    /data/leader: [null, a, b]
    /binaryData: [null, {}, {logo: AAEC}]
- base: {apiVersion: v1, kind: Secret}
  fields:
    /type: [Opaque]
    /data/token: [null, YQ==, Yg==]
    /stringData/password: [null, a, b]
- base: {apiVersion: v1, kind: ServiceAccount}
  fields:
    /automountServiceAccountToken: [null, false, true]
    /imagePullSecrets: [null, [], [{name: a}], [{name: a}, {name: b}]]
    /secrets: [null, [{name: a}], [{name: b}]]
- base: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role}
  fields:
    /rules: [null, [], [{apiGroups: [""], resources: [pods], verbs: [get]}], [{apiGroups: [""], resources: [pods], verbs: [get, list]}]]
- base: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {podSelector: {}}}
  fields:
    /spec/policyTypes: [null, [Ingress], [Ingress, Egress]]
    /spec/ingress: [null, [], [{}], [{ports: [{port: 80}]}], [{ports: [{port: 80, protocol: TCP}]}]]
- base:
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: absent}}
  fields:
    /spec/minReplicas: [null, 1, 2]
    /spec/maxReplicas: [3, 5]
    /spec/behavior: [null, {scaleDown: {stabilizationWindowSeconds: 60}}]
    /spec/metrics: [null, [{type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1024Mi}}}]]
- base: {apiVersion: $NS.example.com/v1, kind: Pool, spec: {owner: a}}
  fields:
    /spec/size: [null, 3, 0]
    /spec/paused: [null, false, true]
    /spec/port: [null, 80, http]
    /spec/note: [null, "", text]
    /spec/zones: [null, [a, b], [b, a], [a, c]]
    /spec/routes: [null, [], [{path: /}], [{path: /, type: Prefix}], [{path: /a, type: Exact}, {path: /}]]
    /spec/retry: [null, {backoff: 1s}, {attempts: 5}]
    /status: [null, null, {phase: Ready}]
- base: {apiVersion: $NS.example.com/v1, kind: Pool, spec: {owner: b}}
  fields:
    /spec/selector: [null, {app: a}, {app: a, tier: b}]
    /spec/limits: [null, {cpu: "1"}, {cpu: 1000m, memory: 1Gi}]
    /spec/values: [null, {a: 1}, {a: 2, list: [{name: x}]}]
    /spec/backends: [null, [{host: a}], [{host: a, weight: 2}, {host: b}], [{host: b, path: /}, {host: a}]]
    /spec/listeners: [null, [{port: 80, protocol: TCP}], [{port: 80, protocol: TCP, name: web}, {port: 53, protocol: UDP}]]
- base: {apiVersion: $NS.example.com/v1, kind: Bag, spec: {owner: a}}
  fields:
    /spec/count: [null, 0, 1, 1.5]
    /spec/items: [null, [], [{name: a}], [{name: a, size: 1}, {name: b}]]
    /spec/nested/flag: [null, false, true]
    /status: [null, {phase: Ready}, {phase: Failed}]
