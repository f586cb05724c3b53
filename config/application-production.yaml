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
    # No request outlasts the drain, so a restart closes none early. Whatever stops the process
    # has to wait longer than this before it kills.
    drain-time: ${formwork.limits.request-time}
  admin:
    # Users' prompts and outputs stay off the dashboard.
    show-text: false

logging:
  structured:
    format:
      console: ecs
