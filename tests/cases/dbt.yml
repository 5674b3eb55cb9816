version: 2
models: [{name: sales}]
semantic_models:
  - name: sales
    model: ref('sales')
    defaults: {agg_time_dimension: sold_at}
    entities: [{name: sale, type: primary, expr: id}]
    dimensions:
      - {name: sold_at, type: time, type_params: {time_granularity: day}}
      - {name: city, type: categorical}
    measures:
      - {name: amount, agg: sum}
      - {name: deals, agg: count, expr: id, create_metric: true}
      - {name: middle, agg: median, expr: amount, create_metric: true}
metrics:
  - name: revenue
    type: simple
    type_params: {measure: amount}
    filter: "{{ Dimension('sale__city') }} <> 'Test'"
    config: {meta: {synonyms: [turnover]}}
  - {name: ticket, label: Deal size, type: derived, type_params: {expr: revenue / deals, metrics: [revenue, deals]}}
  - {name: running, type: cumulative, type_params: {measure: amount}}
  - name: growth
    type: derived
    type_params:
      expr: revenue - earlier
      metrics: [{name: revenue}, {name: revenue, offset_window: 1 month, alias: earlier}]
