# The production profile, which the image runs with. Elsewhere, put this file in the working
# folder or its config/, and pass --spring.profiles.active=production.

spring:
  config:
    # Each file there sets the property that it is named after: see docker/make-secrets.
    import: optional:configtree:${SECRETS_FOLDER:/etc/formwork/secrets}/

server:
  # The server refuses to start on this address without API keys and an admin password.
  address: 0.0.0.0

formwork:
  limits:
    request-time: 10m
  shutdown:
    # The drain lasts as long as a request may, so a restart lets every open request finish.
    # Docker or Kubernetes has to wait longer than this before it sends SIGKILL.
    drain-time: ${formwork.limits.request-time}
  admin:
    # Users' prompts and outputs stay off the dashboard.
    show-text: false

logging:
  structured:
    format:
      console: ecs
