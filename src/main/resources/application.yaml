# Formwork's own properties have their defaults in code: see docs/configuration.md.
spring:
  application:
    name: formwork
  main:
    banner-mode: "off"
  mvc:
    # By default any path may be a file. Each link to a request on the dashboard would then be looked
    # up on the class path, and the JDK remembers every name that it has not found.
    static-path-pattern: /admin/assets/**
    # No route takes these, and their bodies would be read outside the limits.
    formcontent:
      filter:
        enabled: false
  security:
    filter:
      # An error page belongs to a request that has been let in already.
      dispatcher-types: request
  servlet:
    multipart:
      enabled: false
  threads:
    virtual:
      enabled: true
  thymeleaf:
    prefix: classpath:/frontend-templates/
  web:
    # Validation messages are part of the API, whose errors are in English.
    locale: en
    locale-resolver: fixed
    resources:
      static-locations: classpath:/frontend-templates/assets/
      cache:
        cachecontrol:
          no-cache: true

formwork:
  shutdown:
    # Spring's own limit on a graceful shutdown holds for whoever has set it.
    drain-time: ${spring.lifecycle.timeout-per-shutdown-phase:20s}

server:
  address: 127.0.0.1
  port: 8080
  servlet:
    session:
      tracking-modes: cookie
      cookie:
        # Browsers share cookies among a host's ports, and replicas in containers cannot tell which is theirs.
        name: formwork-${random.value}
        max-age: 12h
        same-site: lax
  tomcat:
    # Behind a proxy, the server does not know the address that the browser used.
    use-relative-redirects: true
    # A client that is still sending a refused body reads the refusal only if the rest is drained.
    max-swallow-size: 64MB

management:
  endpoint:
    heapdump:
      # A heap holds every secret and prompt. This outranks management.endpoints.access.default.
      access: none
    health:
      probes:
        enabled: true
      show-details: when-authorized
      group:
        liveness:
          include: livenessState, modelThreads
        readiness:
          include: readinessState, models, modelThreads
  endpoints:
    web:
      exposure:
        include: health, info, metrics, prometheus, decoding, fallbacks, models
  observations:
    enable:
      # It would time each filter of each request, and fill every scrape with that.
      spring.security: false
  tracing:
    # Nothing is sent until management.opentelemetry.tracing.export.otlp.endpoint is set.
    sampling:
      probability: 1.0
    baggage:
      enabled: false
    exemplars:
      include: none
  metrics:
    distribution:
      slo:
        formwork.queue.time: 1ms, 10ms, 100ms, 500ms, 1s, 5s, 15s, 1m
        formwork.first.token.time: 50ms, 100ms, 250ms, 500ms, 1s, 2500ms, 5s, 15s, 1m
        formwork.token.time: 5ms, 10ms, 20ms, 50ms, 100ms, 250ms, 1s, 5s
        formwork.grammar.compile: 1ms, 10ms, 50ms, 250ms, 1s, 5s
        formwork.mask.time: 10us, 50us, 250us, 1ms, 5ms, 50ms

logging:
  pattern:
    # A line has its request's id, and so has the span.
    correlation: ""
  level:
    # It warns of a failed start, which Boot then reports once more and in better words.
    org.springframework.boot.web.server.servlet.context: error
    # Below these levels they quote headers and forms, with the keys, passwords and tokens in them.
    sun.net.www.protocol.http: info
    org.apache.catalina.core: info
    org.springframework.security.web.authentication.www: info
    org.apache.coyote: warn
    org.apache.tomcat.util.http: warn
    org.apache.tomcat.util.net: info
    # The request log has a line for each refusal already.
    org.springframework.web.servlet.PageNotFound: error

springdoc:
  paths-to-match: /v1/**
  api-docs:
    enabled: true
  swagger-ui:
    enabled: true
    disable-swagger-default-url: true
    try-it-out-enabled: true
