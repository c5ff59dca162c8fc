# Goes in /etc/grafana/provisioning/datasources. Leave it out if Grafana already knows your Prometheus.
apiVersion: 1
datasources:
  - name: Prometheus
    uid: prometheus
    type: prometheus
    access: proxy
    url: http://prometheus:9090
    isDefault: true
    jsonData:
      # Must equal Prometheus's scrape_interval, or the panels that show rates go blank.
      timeInterval: 5s
