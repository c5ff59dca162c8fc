global:
  scrape_interval: 5s
  evaluation_interval: 15s
rule_files:
  - alerts.yml
scrape_configs:
  - job_name: hrvfl
    # The service's name resolves to each of its replicas.
    dns_sd_configs:
      - names: [hrvfl]
        type: A
        port: 9464
        refresh_interval: 5s
