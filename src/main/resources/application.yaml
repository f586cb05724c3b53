# Formwork's own properties have their defaults in code: see docs/configuration.md.
spring:
  application:
    name: formwork
  main:
    banner-mode: "off"
  # No route takes these, and their bodies would be read outside the limits.
  mvc:
    formcontent:
      filter:
        enabled: false
  servlet:
    multipart:
      enabled: false
  threads:
    virtual:
      enabled: true
  web:
    # Validation messages are part of the API, whose errors are in English.
    locale: en
    locale-resolver: fixed

server:
  address: 127.0.0.1
  port: 8080
  tomcat:
    # A client that is still sending a refused body reads the refusal only if the rest is drained.
    max-swallow-size: 64MB

management:
  endpoint:
    health:
      probes:
        enabled: true
  endpoints:
    web:
      exposure:
        include: health, info, metrics

springdoc:
  paths-to-match: /v1/**
  api-docs:
    enabled: true
  swagger-ui:
    enabled: true
    disable-swagger-default-url: true
    try-it-out-enabled: true
