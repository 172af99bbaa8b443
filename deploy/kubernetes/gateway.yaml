# pod.yaml adds the rest.
apiVersion: apps/v1
kind: Deployment
metadata: {name: cghflow-gateway}
spec:
  # A new release migrates the database, which the old one must not be using.
  strategy: {type: Recreate}
  selector: {matchLabels: {app.kubernetes.io/component: gateway}}
  template:
    metadata: {labels: {app.kubernetes.io/component: gateway}}
    spec:
      # Not a Job, which could not be applied again with a new image.
      initContainers:
        - name: topics
          image: cghflow
          args: [topics]
          envFrom: [{configMapRef: {name: cghflow}}, {secretRef: {name: cghflow}}]
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts: [{name: scratch, mountPath: /tmp}]
      containers:
        - name: cghflow
          args: [service, gateway]
          env:
            - name: CGHFLOW_DATABASE_URL
              valueFrom: {secretKeyRef: {name: cghflow-gateway, key: CGHFLOW_DATABASE_URL}}
            - name: CGHFLOW_ADMIN_TOKEN
              valueFrom: {secretKeyRef: {name: cghflow-gateway, key: CGHFLOW_ADMIN_TOKEN}}
          ports: [{name: http, containerPort: 8080}]
---
apiVersion: v1
kind: Service
metadata: {name: cghflow-gateway}
spec:
  selector: {app.kubernetes.io/component: gateway}
  ports: [{name: grpc, port: 50051}, {name: http, port: 8080}]
