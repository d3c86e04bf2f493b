# Adds the driftrules sidecar to the Argo CD Helm chart (argo/argo-cd). See docs/install.md.
# Helm replaces lists: if your own values set extraContainers or volumes, add these items to them instead.
repoServer:
  automountServiceAccountToken: false
  extraContainers:
    - name: driftrules
      image: ghcr.io/driftrules/driftrules:latest
      command: [cmp-server, --config-dir-path, /home/argocd/cmp-server/config]
      env:
        - name: DRIFTRULES_WORKERS
          value: "2"
      # The limits follow from the number of workers: raise them together.
      resources:
        requests: {cpu: 100m, memory: 256Mi}
        limits: {cpu: "2", memory: 3Gi}
      readinessProbe:
        exec:
          command: [cmp-server, --probe]
        periodSeconds: 10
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
