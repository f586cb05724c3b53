# nginx in front of two replicas, with Redis and Prometheus. Run ./make-secrets first; see docs/deployment.md.
name: formwork

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]

x-replica: &replica
  <<: *confined
  # The process exits as soon as nothing is in flight. This covers the production profile's drain.
  stop_grace_period: 11m
  tmpfs: [/tmp]
  # Replicas take locks in the model cache, so they can share it and download each file once.
  volumes: [models:/cache]
  secrets:
    - source: api-keys
      target: /etc/formwork/secrets/formwork.security.api-keys
    - &admin-password
      source: admin-password
      target: /etc/formwork/secrets/formwork.security.admin-password
    - source: redis-password
      target: /etc/formwork/secrets/spring.data.redis.password

x-settings: &settings
  FORMWORK_MODELS: ${FORMWORK_MODELS:-}
  HF_TOKEN: ${HF_TOKEN:-}
  SPRING_DATA_REDIS_URL: redis://redis:6379

services:
  replica-a:
    <<: *replica
    image: formwork
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      <<: *settings
      FORMWORK_REPLICA: replica-a
    # nginx resolves a name only at startup, so a restarted replica must keep its address.
    networks:
      default:
        ipv4_address: ${SUBNET:-172.29.84}.11

  replica-b:
    <<: *replica
    # The image that is built for replica-a.
    image: formwork
    pull_policy: never
    environment:
      <<: *settings
      FORMWORK_REPLICA: replica-b
    networks:
      default:
        ipv4_address: ${SUBNET:-172.29.84}.12

  nginx:
    <<: *confined
    image: nginx:1.30-alpine
    user: nginx
    entrypoint: [nginx, -p, /tmp, -e, stderr, -c, /etc/nginx/nginx.conf, -g, daemon off;]
    # The image's stop signal lets replies finish.
    stop_grace_period: 11m
    tmpfs: ["/tmp:size=1g"]
    volumes: [./nginx.conf:/etc/nginx/nginx.conf:ro]
    ports:
      - ${API_ADDRESS:-127.0.0.1:8080}:8080
      - 127.0.0.1:8081:8081
      - 127.0.0.1:8082:8082
    depends_on: [replica-a, replica-b]

  redis:
    <<: *confined
    image: redis:8.8-alpine
    user: redis
    command: [redis-server, /etc/formwork/redis.conf]
    volumes:
      - ./redis.conf:/etc/formwork/redis.conf:ro
      - responses:/data
    secrets:
      - source: redis-password-conf
        target: /etc/formwork/secrets/redis-password.conf

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../config/alerts.yaml:/etc/prometheus/alerts.yaml:ro
      - metrics:/prometheus
    secrets: [*admin-password]
    ports: [127.0.0.1:9090:9090]

networks:
  default:
    ipam:
      config:
        - subnet: ${SUBNET:-172.29.84}.0/24
          # The other services get addresses in the upper half, so they never take a replica's.
          ip_range: ${SUBNET:-172.29.84}.128/25

volumes:
  models:
  metrics:
  responses:

secrets:
  api-keys:
    file: secrets/formwork.security.api-keys
  admin-password:
    file: secrets/formwork.security.admin-password
  redis-password:
    file: secrets/spring.data.redis.password
  redis-password-conf:
    file: secrets/redis-password.conf
