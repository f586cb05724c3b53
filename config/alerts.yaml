# Prometheus alert rules, for a scrape job named "formwork". docs/operations.md has the metrics.
groups:
  - name: formwork
    rules:
      - alert: FormworkUnavailable
        expr: max(up{job="formwork"}) == 0 or absent(up{job="formwork"})
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: No replica answers, or none accepts the scrape's password.

      - alert: FormworkReplicaDown
        expr: up{job="formwork"} == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: FormworkRestarting
        expr: changes(process_start_time_seconds{job="formwork"}[30m]) > 2
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} keeps restarting. Read its log, and check its memory limit."

      - alert: FormworkEngineFault
        expr: increase(formwork_fallbacks_total{type="engine_fault"}[10m]) > 0
        labels:
          severity: critical
        annotations:
          summary: "The engine or the model failed on {{ $labels.instance }}. Its log has the cause."

      - alert: FormworkInvalidOutput
        expr: |
          sum by (instance) (rate(formwork_requests_total{outcome=~"invalid|truncated"}[15m]))
            / sum by (instance) (rate(formwork_requests_total{outcome!="refused"}[15m])) > 0.05
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Over 5% of requests to {{ $labels.instance }} get no valid document. See /admin/fallbacks."

      - alert: FormworkClosingEarly
        expr: |
          sum by (instance) (rate(formwork_requests_total{outcome="closed_early"}[15m]))
            / sum by (instance) (rate(formwork_requests_total{outcome!="refused"}[15m])) > 0.2
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Over 20% of requests to {{ $labels.instance }} run out of tokens or time. See /admin/schemas."

      - alert: FormworkOverrulingValues
        expr: |
          sum by (instance) (rate(formwork_values_overruled_total[15m]))
            / sum by (instance) (rate(formwork_requests_total{outcome!="refused"}[15m])) > 0.1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Schemas change over one value in ten requests on {{ $labels.instance }}. /admin/schemas says which."

      - alert: FormworkStuckRequests
        expr: formwork_stuck_requests > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has stuck requests. /admin/requests says why."

      - alert: FormworkSlowQueue
        expr: histogram_quantile(0.9, sum by (instance, le) (rate(formwork_queue_time_seconds_bucket[5m]))) > 15
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "One request in ten waits over 15 s on {{ $labels.instance }}. Add a replica."

      - alert: FormworkHeapFull
        expr: jvm_gc_live_data_size_bytes{job="formwork"} / jvm_gc_max_data_size_bytes > 0.9
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The heap of {{ $labels.instance }} is over 90% full after collection. Raise -Xmx."
