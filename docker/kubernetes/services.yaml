# The API, from any replica that is ready.
apiVersion: v1
kind: Service
metadata:
  name: formwork
spec:
  selector:
    app.kubernetes.io/name: formwork
  ports:
    - name: http
      port: 8080
      targetPort: http
---
# Each replica's dashboard and actuator, at formwork-0.formwork-replicas:8080 and so on.
apiVersion: v1
kind: Service
metadata:
  name: formwork-replicas
spec:
  clusterIP: None
  # The dashboard has to be reachable while a replica is downloading or stalled.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: formwork
  ports:
    - name: http
      port: 8080
      targetPort: http
