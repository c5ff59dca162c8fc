# The demo stream, Kafka, two hrvfl workers, Prometheus and Grafana. For trying things out: nothing has a password.
#   docker compose -f examples/docker/compose.yaml up --build
# Then open http://localhost:3000.
name: hrvfl

x-hrvfl: &hrvfl
  build:
    context: ../..
    dockerfile: examples/docker/Dockerfile
  # A worker that starts before the demo has made the topics exits, and is started again.
  restart: on-failure
  depends_on:
    kafka:
      condition: service_healthy

services:
  kafka:
    image: apache/kafka:4.1.1
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, kafka:9092, --list]
      interval: 10s
      timeout: 30s
      retries: 12

  demo:
    <<: *hrvfl
    command: demo --brokers kafka:9092 --events payments --labels reviews --rate 100 --loop

  hrvfl:
    <<: *hrvfl
    command: kafka --brokers kafka:9092 --app payments --events payments --labels reviews --predictions decisions
    environment:
      HRVFL_METRICS_PORT: 9464
      # Reachable by the other containers; the port is not published.
      HRVFL_METRICS_HOST: 0.0.0.0
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:9464/healthz').then((reply) => process.exit(reply.ok ? 0 : 1))"]
    deploy:
      replicas: 2

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ['127.0.0.1:9090:9090']
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../../connectors/prometheus/deploy/alerts.yml:/etc/prometheus/alerts.yml:ro

  grafana:
    image: grafana/grafana:12.2.0
    ports: ['127.0.0.1:3000:3000']
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: 'true'
      GF_AUTH_BASIC_ENABLED: 'false'
      GF_AUTH_DISABLE_LOGIN_FORM: 'true'
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/hrvfl.json
    volumes:
      - ../../connectors/prometheus/deploy/provisioning:/etc/grafana/provisioning:ro
      - ../../connectors/prometheus/deploy/dashboards:/etc/grafana/dashboards:ro
