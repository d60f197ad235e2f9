apiVersion: apps/v1
kind: Deployment
metadata: { name: worker, namespace: bowsprit }
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: bowsprit, app.kubernetes.io/component: worker }
  template:
    metadata:
      labels: { app.kubernetes.io/name: bowsprit, app.kubernetes.io/component: worker }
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
          args: [serve, --role, worker]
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
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: tmp, emptyDir: {} }
