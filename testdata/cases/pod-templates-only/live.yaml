apiVersion: v1
items:
- apiVersion: batch/v1
  kind: CronJob
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"batch/v1","kind":"CronJob","metadata":{"annotations":{},"name":"pod","namespace":"demo"},"spec":{"jobTemplate":{"metadata":{"annotations":{"run":"1"}},"spec":{"template":{"metadata":{"annotations":{"run":"1"}},"spec":{"containers":[{"image":"busybox:1.37","name":"app"}],"restartPolicy":"Never"}}}},"schedule":"@daily"}}
    creationTimestamp: "2026-12-25T15:28:06Z"
    generation: 2
    managedFields:
    - apiVersion: batch/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:spec:
          f:concurrencyPolicy: {}
          f:failedJobsHistoryLimit: {}
          f:jobTemplate:
            f:metadata:
              f:annotations:
                .: {}
                f:run: {}
            f:spec:
              f:template:
                f:metadata:
                  f:annotations: {}
                f:spec:
                  f:containers:
                    k:{"name":"app"}:
                      .: {}
                      f:image: {}
                      f:imagePullPolicy: {}
                      f:name: {}
                      f:resources: {}
                      f:terminationMessagePath: {}
                      f:terminationMessagePolicy: {}
                  f:dnsPolicy: {}
                  f:restartPolicy: {}
                  f:schedulerName: {}
                  f:securityContext: {}
                  f:terminationGracePeriodSeconds: {}
          f:schedule: {}
          f:successfulJobsHistoryLimit: {}
          f:suspend: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T15:28:06Z"
    - apiVersion: batch/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:jobTemplate:
            f:spec:
              f:template:
                f:metadata:
                  f:annotations:
                    f:run: {}
      manager: tuner
      operation: Update
      time: "2026-12-25T15:28:06Z"
    name: pod
    namespace: demo
    resourceVersion: "143"
    uid: f28cb8cf-af3a-4326-8e07-1d3b45981afd
  spec:
    concurrencyPolicy: Allow
    failedJobsHistoryLimit: 1
    jobTemplate:
      metadata:
        annotations:
          run: "1"
      spec:
        template:
          metadata:
            annotations:
              run: "2"
          spec:
            containers:
            - image: busybox:1.37
              imagePullPolicy: IfNotPresent
              name: app
              resources: {}
              terminationMessagePath: /dev/termination-log
              terminationMessagePolicy: File
            dnsPolicy: ClusterFirst
            restartPolicy: Never
            schedulerName: default-scheduler
            securityContext: {}
            terminationGracePeriodSeconds: 30
    schedule: '@daily'
    successfulJobsHistoryLimit: 3
    suspend: false
  status: {}
- apiVersion: batch/v1
  kind: CronJob
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"batch/v1","kind":"CronJob","metadata":{"annotations":{},"name":"job","namespace":"demo"},"spec":{"jobTemplate":{"metadata":{"annotations":{"run":"1"}},"spec":{"template":{"metadata":{"annotations":{"run":"1"}},"spec":{"containers":[{"image":"busybox:1.37","name":"app"}],"restartPolicy":"Never"}}}},"schedule":"@daily"}}
    creationTimestamp: "2026-12-25T15:28:06Z"
    generation: 2
    managedFields:
    - apiVersion: batch/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:spec:
          f:concurrencyPolicy: {}
          f:failedJobsHistoryLimit: {}
          f:jobTemplate:
            f:metadata:
              f:annotations: {}
            f:spec:
              f:template:
                f:metadata:
                  f:annotations:
                    .: {}
                    f:run: {}
                f:spec:
                  f:containers:
                    k:{"name":"app"}:
                      .: {}
                      f:image: {}
                      f:imagePullPolicy: {}
                      f:name: {}
                      f:resources: {}
                      f:terminationMessagePath: {}
                      f:terminationMessagePolicy: {}
                  f:dnsPolicy: {}
                  f:restartPolicy: {}
                  f:schedulerName: {}
                  f:securityContext: {}
                  f:terminationGracePeriodSeconds: {}
          f:schedule: {}
          f:successfulJobsHistoryLimit: {}
          f:suspend: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T15:28:06Z"
    - apiVersion: batch/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:jobTemplate:
            f:metadata:
              f:annotations:
                f:run: {}
      manager: tuner
      operation: Update
      time: "2026-12-25T15:28:06Z"
    name: job
    namespace: demo
    resourceVersion: "144"
    uid: 8f297ff3-ae41-4681-8085-e5397f74df48
  spec:
    concurrencyPolicy: Allow
    failedJobsHistoryLimit: 1
    jobTemplate:
      metadata:
        annotations:
          run: "2"
      spec:
        template:
          metadata:
            annotations:
              run: "1"
          spec:
            containers:
            - image: busybox:1.37
              imagePullPolicy: IfNotPresent
              name: app
              resources: {}
              terminationMessagePath: /dev/termination-log
              terminationMessagePolicy: File
            dnsPolicy: ClusterFirst
            restartPolicy: Never
            schedulerName: default-scheduler
            securityContext: {}
            terminationGracePeriodSeconds: 30
    schedule: '@daily'
    successfulJobsHistoryLimit: 3
    suspend: false
  status: {}
- apiVersion: example.com/v1
  kind: Widget
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"example.com/v1","kind":"Widget","metadata":{"annotations":{},"name":"pods","namespace":"demo"},"spec":{"template":{"metadata":{"annotations":{"run":"1"}},"spec":{"containers":[{"name":"app"}]}}}}
    creationTimestamp: "2026-12-25T15:28:06Z"
    generation: 2
    managedFields:
    - apiVersion: example.com/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:spec:
          .: {}
          f:template:
            .: {}
            f:metadata:
              .: {}
              f:annotations: {}
            f:spec:
              .: {}
              f:containers: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T15:28:06Z"
    - apiVersion: example.com/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:template:
            f:metadata:
              f:annotations:
                f:run: {}
      manager: tuner
      operation: Update
      time: "2026-12-25T15:28:06Z"
    name: pods
    namespace: demo
    resourceVersion: "145"
    uid: cc168001-fa08-43ca-bf9c-97b4534e8fbc
  spec:
    template:
      metadata:
        annotations:
          run: "2"
      spec:
        containers:
        - name: app
- apiVersion: example.com/v1
  kind: Gadget
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"example.com/v1","kind":"Gadget","metadata":{"annotations":{},"name":"secret","namespace":"demo"},"spec":{"template":{"metadata":{"annotations":{"run":"1"}}}}}
    creationTimestamp: "2026-12-25T15:28:06Z"
    generation: 2
    managedFields:
    - apiVersion: example.com/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:spec:
          .: {}
          f:template:
            .: {}
            f:metadata:
              .: {}
              f:annotations: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T15:28:06Z"
    - apiVersion: example.com/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:template:
            f:metadata:
              f:annotations:
                f:run: {}
      manager: tuner
      operation: Update
      time: "2026-12-25T15:28:07Z"
    name: secret
    namespace: demo
    resourceVersion: "146"
    uid: d6092b6e-ca4b-487b-95b4-6cf6d266991c
  spec:
    template:
      metadata:
        annotations:
          run: "2"
kind: List
metadata:
  resourceVersion: ""
