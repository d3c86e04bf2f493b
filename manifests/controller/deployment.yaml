apiVersion: apps/v1
kind: Deployment
metadata:
  name: driftrules-controller
spec:
  replicas: 1
  template:
    spec:
      serviceAccountName: driftrules-controller
      enableServiceLinks: false
      containers:
        - name: controller
          image: ghcr.io/driftrules/driftrules:v0.2.0
          args:
            - controller
            - --rules=/etc/driftrules/driftrules.yaml
            - --leader-elect
            # An edit of the rules that would take entries from more Applications is held back.
            - --max-removals=5
            - --metrics-bind-address=:8080
            - --health-probe-bind-address=:8081
          # ARGOCD_SERVER, ARGOCD_AUTH_TOKEN and ARGOCD_OPTS, to read manifests from the Argo CD API.
          envFrom:
            - secretRef: {name: driftrules-argocd, optional: true}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {cpu: "1", memory: 1Gi}
          startupProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            timeoutSeconds: 5
          securityContext:
            runAsNonRoot: true
            runAsUser: 999
            runAsGroup: 999
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            # The whole folder: Kubernetes never updates a subPath.
            - {name: rules, mountPath: /etc/driftrules, readOnly: true}
            # Argo CD's client needs a socket here for gRPC-web.
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: rules
          configMap: {name: driftrules}
        - name: tmp
          emptyDir: {sizeLimit: 16Mi}
