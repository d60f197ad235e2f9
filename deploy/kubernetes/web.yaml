apiVersion: apps/v1
kind: Deployment
metadata: { name: web, namespace: bowsprit }
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: bowsprit, app.kubernetes.io/component: web }
  template:
    metadata:
      labels: { app.kubernetes.io/name: bowsprit, app.kubernetes.io/component: web }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: bowsprit
          image: bowsprit
          args: [serve, --role, web]
          envFrom:
            - secretRef: { name: bowsprit }
          env:
            - name: VALKEY_PASSWORD
              valueFrom:
                secretKeyRef: { name: valkey, key: password }
            - name: REDIS_URL
              value: redis://:$(VALKEY_PASSWORD)@valkey:6379
          ports:
            - { name: http, containerPort: 3000 }
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 5
          # Not /readyz: a restart does not mend an outage of Valkey.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            initialDelaySeconds: 30
          # GitHub never retries, so keep answering until the Service has dropped this pod.
          lifecycle:
            preStop:
              exec: { command: [sleep, "5"] }
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: tmp, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata: { name: web, namespace: bowsprit }
spec:
  selector: { app.kubernetes.io/name: bowsprit, app.kubernetes.io/component: web }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: web, namespace: bowsprit }
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: bowsprit, app.kubernetes.io/component: web }
