apiVersion: 1
providers:
  - name: cghflow
    type: file
    options: {path: /etc/grafana/dashboards}
