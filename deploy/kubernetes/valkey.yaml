apiVersion: apps/v1
kind: StatefulSet
metadata: { name: valkey, namespace: bowsprit }
spec:
  serviceName: valkey
  selector:
    matchLabels: { app.kubernetes.io/name: valkey }
  template:
    metadata:
      labels: { app.kubernetes.io/name: valkey }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: valkey
          image: valkey/valkey:8
          command: [valkey-server]
          args:
            - --dir
            - /data
            - --appendonly
            - "yes"
            - --maxmemory-policy
            - noeviction
            - --requirepass
            - $(VALKEY_PASSWORD)
          env:
            - name: VALKEY_PASSWORD
              valueFrom:
                secretKeyRef: { name: valkey, key: password }
          ports:
            - { name: valkey, containerPort: 6379 }
          readinessProbe:
            tcpSocket: { port: valkey }
          resources:
            requests: { cpu: 50m, memory: 256Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 2Gi }
---
apiVersion: v1
kind: Service
metadata: { name: valkey, namespace: bowsprit }
spec:
  selector: { app.kubernetes.io/name: valkey }
  ports:
    - { name: valkey, port: 6379, targetPort: valkey }
---
# Whoever can write to Valkey can forge an approval, and pull requests' jobs may run in this cluster.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: valkey, namespace: bowsprit }
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: valkey }
  ingress:
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: bowsprit }
      ports:
        - { port: valkey }
