apiVersion: example.com/v1
kind: Route
metadata:
  name: shop
spec:
  backends:
    - name: web
