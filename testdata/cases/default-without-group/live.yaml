apiVersion: v1
items:
- apiVersion: example.com/v1
  kind: Widget
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"example.com/v1","kind":"Widget","metadata":{"annotations":{},"name":"a","namespace":"demo"},"spec":{"size":1}}
    creationTimestamp: "2026-12-25T15:28:10Z"
    generation: 2
    managedFields:
    - apiVersion: example.com/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:spec: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T15:28:10Z"
    - apiVersion: example.com/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:size: {}
      manager: tuner
      operation: Update
      time: "2026-12-25T15:28:10Z"
    name: a
    namespace: demo
    resourceVersion: "162"
    uid: a35648fd-b3b7-4042-8c4f-08a492470492
  spec:
    size: 2
- apiVersion: example.com/v1
  kind: Gadget
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"example.com/v1","kind":"Gadget","metadata":{"annotations":{},"name":"a","namespace":"demo"},"spec":{"size":1}}
    creationTimestamp: "2026-12-25T15:28:10Z"
    generation: 2
    managedFields:
    - apiVersion: example.com/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:spec: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T15:28:10Z"
    - apiVersion: example.com/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:size: {}
      manager: tuner
      operation: Update
      time: "2026-12-25T15:28:11Z"
    name: a
    namespace: demo
    resourceVersion: "163"
    uid: 98b0733c-a8c4-4424-9526-6e7ebc9a37b4
  spec:
    size: 2
kind: List
metadata:
  resourceVersion: ""
