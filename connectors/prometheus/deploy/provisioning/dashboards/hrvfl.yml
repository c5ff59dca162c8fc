# Goes in /etc/grafana/provisioning/dashboards, with ../../dashboards at the path below.
apiVersion: 1
providers:
  - name: hrvfl
    type: file
    options:
      path: /etc/grafana/dashboards
