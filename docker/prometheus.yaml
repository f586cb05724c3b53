global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yaml

scrape_configs:
  # Each replica directly: through the balancer, their counters would be mixed.
  - job_name: formwork
    metrics_path: /actuator/prometheus
    basic_auth:
      username: admin
      password_file: /etc/formwork/secrets/formwork.security.admin-password
    static_configs:
      - targets: [replica-a:8080, replica-b:8080]
