global:
  scrape_interval: 15s
  # A service that cannot reach Kafka or the database is slow to answer, and must still be heard.
  scrape_timeout: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: cghflow
    # Docker's DNS gives one address per running container.
    dns_sd_configs:
      - {names: [gateway, workers], type: A, port: 9464, refresh_interval: 15s}
