apiVersion: v1
items:
- apiVersion: v1
  data:
    a: "2"
    tls.crt: "1"
  kind: ConfigMap
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","data":{"a":"1","tls.crt":"1"},"kind":"ConfigMap","metadata":{"annotations":{"owner":"x"},"name":"both","namespace":"demo"}}
      owner: x
    creationTimestamp: "2026-12-25T15:27:48Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:tls.crt: {}
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
            f:owner: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T15:27:48Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:a: {}
      manager: tuner
      operation: Update
      time: "2026-12-25T15:27:48Z"
    name: both
    namespace: demo
    resourceVersion: "83"
    uid: e32ce426-4e95-438c-8b6d-e9a27b3f1a20
- apiVersion: v1
  data:
    a: "2"
    b: "1"
  kind: ConfigMap
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","data":{"a":"1","b":"1"},"kind":"ConfigMap","metadata":{"annotations":{"owner":"x"},"name":"no-key","namespace":"demo"}}
      owner: x
    creationTimestamp: "2026-12-25T15:27:48Z"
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
            f:owner: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T15:27:48Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:a: {}
      manager: tuner
      operation: Update
      time: "2026-12-25T15:27:49Z"
    name: no-key
    namespace: demo
    resourceVersion: "84"
    uid: b34454cb-94d7-4250-a9d7-fbd7515e6f88
- apiVersion: v1
  data:
    a: "2"
    tls.crt: "1"
  kind: ConfigMap
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","data":{"a":"1","tls.crt":"1"},"kind":"ConfigMap","metadata":{"annotations":{"owner":"z"},"name":"other-owner","namespace":"demo"}}
      owner: z
    creationTimestamp: "2026-12-25T15:27:48Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:tls.crt: {}
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
            f:owner: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T15:27:48Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:a: {}
      manager: tuner
      operation: Update
      time: "2026-12-25T15:27:49Z"
    name: other-owner
    namespace: demo
    resourceVersion: "85"
    uid: 6bb26a58-0004-4a88-91f9-952ef086b324
kind: List
metadata:
  resourceVersion: ""
