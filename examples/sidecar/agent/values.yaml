image: nginx:1.26
replicas: 2
