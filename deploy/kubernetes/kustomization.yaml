# Needs KEDA, and Kafka, PostgreSQL and S3 from elsewhere; see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [gateway.yaml, workers.yaml, scaler-login.yaml]

images:
  - {name: cghflow, newName: cghflow, newTag: local}

labels:
  - pairs: {app.kubernetes.io/name: cghflow}
    includeSelectors: true

configMapGenerator:
  - {name: cghflow, envs: [settings.env]}

configurations: [name-references.yaml]

patches:
  - {path: pod.yaml, target: {kind: Deployment}}
  - {path: scaling.yaml, target: {kind: ScaledObject}}

replacements:
  - source: {kind: ConfigMap, name: cghflow, fieldPath: data.CGHFLOW_KAFKA_PREFIX}
    targets:
      - select: {kind: ScaledObject}
        fieldPaths: [spec.triggers.0.metadata.topic, spec.triggers.0.metadata.consumerGroup]
        options: {delimiter: ".", index: 0}
