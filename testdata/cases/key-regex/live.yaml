apiVersion: v1
items:
- apiVersion: v1
  data:
    a: "1"
    b: "1"
  kind: ConfigMap
  metadata:
    annotations:
      checksum/a: "2"
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","data":{"a":"1","b":"1"},"kind":"ConfigMap","metadata":{"annotations":{"checksum/a":"1"},"name":"inside","namespace":"demo"}}
    creationTimestamp: "2026-12-25T15:27:51Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:a: {}
          f:b: {}
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T15:27:51Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:checksum/a: {}
      manager: tuner
      operation: Update
      time: "2026-12-25T15:27:51Z"
    name: inside
    namespace: demo
    resourceVersion: "91"
    uid: 8173a99f-68c6-4472-8dd3-ecefcb9fc5e2
- apiVersion: v1
  data:
    a: "1"
    b: "1"
  kind: ConfigMap
  metadata:
    annotations:
      checksum/ab: "2"
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","data":{"a":"1","b":"1"},"kind":"ConfigMap","metadata":{"annotations":{"checksum/ab":"1"},"name":"outside","namespace":"demo"}}
    creationTimestamp: "2026-12-25T15:27:51Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:a: {}
          f:b: {}
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T15:27:51Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:checksum/ab: {}
      manager: tuner
      operation: Update
      time: "2026-12-25T15:27:52Z"
    name: outside
    namespace: demo
    resourceVersion: "92"
    uid: acff527b-b4b4-45f7-a852-d399eebb2f35
kind: List
metadata:
  resourceVersion: ""
