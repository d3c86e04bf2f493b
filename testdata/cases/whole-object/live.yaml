apiVersion: v1
items:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      a: "2"
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","data":{"a":"1","b":"1"},"kind":"ConfigMap","metadata":{"annotations":{"a":"b"},"labels":{"a":"b"},"name":"seed","namespace":"demo"}}
    creationTimestamp: "2026-12-25T15:27:58Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T15:27:58Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:a: {}
      manager: tuner
      operation: Update
      time: "2026-12-25T15:27:58Z"
    name: seed
    namespace: demo
    resourceVersion: "114"
    uid: 9190dd6b-9df8-4a96-ab6c-58c97664d420
- apiVersion: v1
  data:
    a: "2"
    b: "1"
  kind: ConfigMap
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","data":{"a":"1","b":"1"},"kind":"ConfigMap","metadata":{"annotations":{},"name":"other","namespace":"demo"}}
    creationTimestamp: "2026-12-25T15:27:58Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:b: {}
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T15:27:58Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:a: {}
      manager: tuner
      operation: Update
      time: "2026-12-25T15:27:59Z"
    name: other
    namespace: demo
    resourceVersion: "115"
    uid: 1a0508b0-da8c-4f2c-a6c2-327613360763
kind: List
metadata:
  resourceVersion: ""
