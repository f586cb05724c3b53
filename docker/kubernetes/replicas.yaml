# A StatefulSet, because each replica needs its own model volume and a stable name for its dashboard.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: formwork
spec:
  replicas: 2
  serviceName: formwork-replicas
  # They start together. An update still replaces one at a time, and waits until it is ready.
  podManagementPolicy: Parallel
  minReadySeconds: 10
  selector:
    matchLabels:
      app.kubernetes.io/name: formwork
  template:
    metadata:
      labels:
        app.kubernetes.io/name: formwork
    spec:
      # Covers the preStop pause and the production profile's drain. An idle pod exits sooner.
      terminationGracePeriodSeconds: 660
      automountServiceAccountToken: false
      # Otherwise the Services would appear as FORMWORK_* variables, which are read as settings.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: formwork
      containers:
        - name: formwork
          image: formwork
          ports:
            - name: http
              containerPort: 8080
          env:
            - name: FORMWORK_MODELS
              value: ibm-granite/granite-3.1-1b-a400m-instruct
            - name: FORMWORK_REPLICA
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
          # Memory: weights and KV caches take what the heap and 512 MiB leave of the limit.
          # The model computes on as many threads as the CPU limit says.
          resources:
            requests:
              cpu: "2"
              memory: 5Gi
            limits:
              cpu: "2"
              memory: 5Gi
          # Liveness passes as soon as the server listens, which is before the download. Only
          # readiness waits for the model, so a slow download does not get the pod restarted.
          startupProbe:
            httpGet:
              path: /actuator/health/liveness
              port: http
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 90
          readinessProbe:
            httpGet:
              path: /actuator/health/readiness
              port: http
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet:
              path: /actuator/health/liveness
              port: http
            periodSeconds: 15
            timeoutSeconds: 10
            # Shorter than the pod's grace period, because a stalled model would never finish a drain.
            terminationGracePeriodSeconds: 30
          lifecycle:
            # A Service does not retry a 503, so wait until the pod is out of the Service before SIGTERM.
            preStop:
              sleep:
                seconds: 10
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: models
              mountPath: /cache
            - name: tmp
              mountPath: /tmp
            - name: secrets
              mountPath: /etc/formwork/secrets
              readOnly: true
      volumes:
        - name: tmp
          emptyDir: {}
        - name: secrets
          secret:
            secretName: formwork
  volumeClaimTemplates:
    - metadata:
        name: models
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 20Gi
