apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-repo-server
spec:
  template:
    spec:
      automountServiceAccountToken: false
      containers:
        # Named so that it stays first: kubectl logs and other people's patches count on that.
        - name: argocd-repo-server
        - name: driftrules
          image: ghcr.io/driftrules/driftrules:v0.2.0
          command: [cmp-server, --config-dir-path, /home/argocd/cmp-server/config]
          env:
            - name: DRIFTRULES_WORKERS
              value: "4"
          # A core and 1Gi (DRIFTRULES_MAX_WORKER_MEMORY) for each worker, and the rest for the server.
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {cpu: "4", memory: 5.5Gi}
          startupProbe:
            exec:
              command: [cmp-server, --probe]
            periodSeconds: 2
            failureThreshold: 60
            timeoutSeconds: 10
          livenessProbe:
            exec:
              command: [cmp-server, --probe]
            periodSeconds: 30
            timeoutSeconds: 10
          securityContext:
            runAsNonRoot: true
            runAsUser: 999
            runAsGroup: 999
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: plugins, mountPath: /home/argocd/cmp-server/plugins}
            # Never the repo-server's own /tmp, which holds every repository's checkout.
            - {name: driftrules-tmp, mountPath: /tmp}
      volumes:
        - name: driftrules-tmp
          emptyDir: {}
