data_source:
  name: sales
  owners: [data@example.com]
  sql_query: SELECT * FROM sales WHERE amount < 1000;
  measures:
    - {name: amount, agg: SUM, expr: amount}
    - {name: deals, agg: COUNT, expr: "1"}
  dimensions:
    - {name: sold_at, type: TIME, type_params: {is_primary: true, time_granularity: DAY}}
    - {name: city, type: CATEGORICAL}
  identifiers: [{name: sale, type: PRIMARY, expr: id}]
  mutability: {type: APPEND_ONLY}
---
metric: {name: revenue, type: measure_proxy, constraint: city = 'Lyon' AND id > 1, type_params: {measures: [amount]}}
---
metric: {name: ticket, type: ratio, type_params: {numerator: amount, denominator: deals}}
---
metric: {name: doubled, type: expr, type_params: {expr: 2 * amount + deals, measures: [amount, deals]}}
---
metric: {name: this_months, type: cumulative, type_params: {measures: [amount], grain_to_date: month}}
---
metric: {name: recent, type: cumulative, type_params: {measures: [amount], window: 7 days}}
---
metric: {name: halved, type: derived, type_params: {expr: revenue / 2, metrics: [revenue]}}
