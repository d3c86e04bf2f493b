apiVersion: batch/v1
kind: CronJob
metadata:
  name: pod
spec:
  schedule: "@daily"
  jobTemplate:
    metadata:
      annotations: {run: "1"}
    spec:
      template:
        metadata:
          annotations: {run: "1"}
        spec:
          restartPolicy: Never
          containers:
            - {name: app, image: "busybox:1.37"}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: job
spec:
  schedule: "@daily"
  jobTemplate:
    metadata:
      annotations: {run: "1"}
    spec:
      template:
        metadata:
          annotations: {run: "1"}
        spec:
          restartPolicy: Never
          containers:
            - {name: app, image: "busybox:1.37"}
---
apiVersion: example.com/v1
kind: Widget
metadata:
  name: pods
spec: {template: {metadata: {annotations: {run: "1"}}, spec: {containers: [{name: app}]}}}
---
apiVersion: example.com/v1
kind: Gadget
metadata:
  name: secret
spec: {template: {metadata: {annotations: {run: "1"}}}}
