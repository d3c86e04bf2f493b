apiVersion: v1
kind: Secret
metadata: {name: login}
stringData: {user: shop, password: null}
