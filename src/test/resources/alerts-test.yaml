# For promtool. Instance a is past each threshold, and b just short of it.
rule_files: [../../../config/alerts.yaml]

tests:
  - name: a replica goes, and then the other
    interval: 1m
    input_series:
      - {series: 'up{job="formwork", instance="a"}', values: 0x60}
      - {series: 'up{job="formwork", instance="b"}', values: 1x9 0x50}
    promql_expr_test:
      - eval_time: 4m
        expr: &firing count by (alertname, instance) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 6m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="FormworkReplicaDown", instance="a"}', value: 1}
      - eval_time: 12m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="FormworkReplicaDown", instance="a"}', value: 1}
          - {labels: '{alertname="FormworkUnavailable"}', value: 1}

  - name: no replica is discovered
    interval: 1m
    input_series:
      - {series: 'up{job="another"}', values: 1x60}
    promql_expr_test:
      - eval_time: 2m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="FormworkUnavailable"}', value: 1}

  - name: restarts
    interval: 1m
    input_series:
      - {series: 'up{job="formwork", instance="a"}', values: 1x60}
      - {series: 'process_start_time_seconds{job="formwork", instance="a"}', values: 1 2 3 4x20}
      - {series: 'process_start_time_seconds{job="formwork", instance="b"}', values: 1 2 3x20}
    promql_expr_test:
      - eval_time: 10m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="FormworkRestarting", instance="a"}', value: 1}

  - name: one engine fault
    interval: 1m
    input_series:
      - {series: 'up{job="formwork", instance="a"}', values: 1x60}
      - {series: 'formwork_fallbacks_total{job="formwork", instance="a", type="engine_fault"}', values: 0x4 1x60}
      - {series: 'formwork_fallbacks_total{job="formwork", instance="b", type="closed_early"}', values: 0+1x60}
    promql_expr_test:
      - eval_time: 6m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="FormworkEngineFault", instance="a"}', value: 1}
      - eval_time: 20m
        expr: *firing
        exp_samples: []

  - name: outcomes, of the requests that were not refused
    interval: 1m
    input_series:
      - {series: 'up{job="formwork", instance="a"}', values: 1x60}
      - {series: 'formwork_requests_total{instance="a", outcome="completed"}', values: 0+73x60}
      - {series: 'formwork_requests_total{instance="a", outcome="closed_early"}', values: 0+21x60}
      - {series: 'formwork_requests_total{instance="a", outcome="invalid"}', values: 0+3x60}
      - {series: 'formwork_requests_total{instance="a", outcome="truncated"}', values: 0+3x60}
      - {series: 'formwork_requests_total{instance="a", outcome="refused"}', values: 0+500x60}
      - {series: 'formwork_requests_total{instance="b", outcome="completed"}', values: 0+77x60}
      - {series: 'formwork_requests_total{instance="b", outcome="closed_early"}', values: 0+19x60}
      - {series: 'formwork_requests_total{instance="b", outcome="invalid"}', values: 0+4x60}
    promql_expr_test:
      - eval_time: 5m
        expr: *firing
        exp_samples: []
      - eval_time: 20m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="FormworkInvalidOutput", instance="a"}', value: 1}
          - {labels: '{alertname="FormworkClosingEarly", instance="a"}', value: 1}

  - name: overruled values
    interval: 1m
    input_series:
      - {series: 'up{job="formwork", instance="a"}', values: 1x60}
      - {series: 'formwork_requests_total{instance="a", outcome="completed"}', values: 0+100x60}
      - {series: 'formwork_requests_total{instance="a", outcome="refused"}', values: 0+500x60}
      - {series: 'formwork_values_overruled_total{instance="a", keyword="maximum"}', values: 0+6x60}
      - {series: 'formwork_values_overruled_total{instance="a", keyword="enum"}', values: 0+5x60}
      - {series: 'formwork_requests_total{instance="b", outcome="completed"}', values: 0+100x60}
      - {series: 'formwork_values_overruled_total{instance="b", keyword="enum"}', values: 0+9x60}
    promql_expr_test:
      - eval_time: 20m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="FormworkOverrulingValues", instance="a"}', value: 1}

  - name: stuck requests
    interval: 1m
    input_series:
      - {series: 'up{job="formwork", instance="a"}', values: 1x60}
      - {series: 'formwork_stuck_requests{job="formwork", instance="a"}', values: 1x60}
      - {series: 'formwork_stuck_requests{job="formwork", instance="b"}', values: 0x5 1x3 0x50}
    promql_expr_test:
      - eval_time: 9m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="FormworkStuckRequests", instance="a"}', value: 1}

  - name: time in the queue
    interval: 1m
    input_series:
      - {series: 'up{job="formwork", instance="a"}', values: 1x60}
      - {series: 'formwork_queue_time_seconds_bucket{instance="a", le="15.0"}', values: 0+89x60}
      - {series: 'formwork_queue_time_seconds_bucket{instance="a", le="60.0"}', values: 0+100x60}
      - {series: 'formwork_queue_time_seconds_bucket{instance="a", le="+Inf"}', values: 0+100x60}
      - {series: 'formwork_queue_time_seconds_bucket{instance="b", le="15.0"}', values: 0+91x60}
      - {series: 'formwork_queue_time_seconds_bucket{instance="b", le="60.0"}', values: 0+100x60}
      - {series: 'formwork_queue_time_seconds_bucket{instance="b", le="+Inf"}', values: 0+100x60}
    promql_expr_test:
      - eval_time: 20m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="FormworkSlowQueue", instance="a"}', value: 1}

  - name: the heap
    interval: 1m
    input_series:
      - {series: 'up{job="formwork", instance="a"}', values: 1x60}
      - {series: 'jvm_gc_live_data_size_bytes{job="formwork", instance="a"}', values: 91x60}
      - {series: 'jvm_gc_max_data_size_bytes{job="formwork", instance="a"}', values: 100x60}
      - {series: 'jvm_gc_live_data_size_bytes{job="formwork", instance="b"}', values: 89x60}
      - {series: 'jvm_gc_max_data_size_bytes{job="formwork", instance="b"}', values: 100x60}
    promql_expr_test:
      - eval_time: 20m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="FormworkHeapFull", instance="a"}', value: 1}
