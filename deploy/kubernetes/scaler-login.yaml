apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata: {name: cghflow-kafka}
spec:
  configMapTargetRef:
    - {parameter: tls, name: cghflow, key: KEDA_TLS}
    - {parameter: sasl, name: cghflow, key: KEDA_SASL}
  secretTargetRef:
    - {parameter: username, name: cghflow, key: CGHFLOW_KAFKA_USERNAME}
    - {parameter: password, name: cghflow, key: CGHFLOW_KAFKA_PASSWORD}
