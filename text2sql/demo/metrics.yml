# The demo shop's metrics, in dbt's format. `sql_query` stands where a dbt project would have a model.
semantic_models:
  - name: sales
    description: The lines of the orders that were not cancelled.
    sql_query: >-
      SELECT i.*, o.order_date, o.customer_id, i.quantity * p.cost AS cost
      FROM order_items AS i JOIN orders AS o ON o.id = i.order_id JOIN products AS p ON p.id = i.product_id
      WHERE o.status <> 'cancelled'
    defaults: {agg_time_dimension: sale_date}
    entities:
      - {name: sale, type: primary, expr: id}
      - {name: purchase, type: foreign, expr: order_id}
      - {name: customer, type: foreign, expr: customer_id}
      - {name: product, type: foreign, expr: product_id}
    dimensions:
      - {name: sale_date, type: time, expr: order_date, type_params: {time_granularity: day}}
    measures:
      - {name: revenue, agg: sum, expr: amount}
      - {name: units_sold, agg: sum, expr: quantity}
      - {name: cost_of_goods, agg: sum, expr: cost}
      - {name: orders, agg: count_distinct, expr: order_id}
      - {name: active_customers, agg: count_distinct, expr: customer_id}

  - name: purchases
    description: Every order, cancelled or not.
    model: ref('orders')
    defaults: {agg_time_dimension: order_date}
    entities:
      - {name: purchase, type: primary, expr: id}
      - {name: customer, type: foreign, expr: customer_id}
    dimensions:
      - {name: order_date, type: time, type_params: {time_granularity: day}}
      - {name: channel, type: categorical, config: {meta: {synonyms: [sales channel, 渠道]}}}
    measures:
      - {name: placed_orders, agg: sum, expr: "1"}
      - {name: cancelled_orders, agg: sum_boolean, expr: "status = 'cancelled'"}

  - name: customers
    sql_query: SELECT c.*, r.name AS region FROM customers AS c JOIN regions AS r ON r.id = c.region_id
    defaults: {agg_time_dimension: signup_date}
    entities:
      - {name: customer, type: primary, expr: id}
    dimensions:
      - {name: signup_date, type: time, type_params: {time_granularity: day}}
      - {name: customer_name, type: categorical, expr: name, label: Customer}
      - {name: segment, type: categorical, config: {meta: {synonyms: [customer segment, customer type]}}}
      - {name: city, type: categorical, config: {meta: {synonyms: [town, 城市]}}}
      - {name: region, type: categorical, config: {meta: {synonyms: [地区]}}}
    measures:
      - {name: new_customers, agg: sum, expr: "1"}

  - name: products
    sql_query: >-
      SELECT p.id, p.name, c.name AS category, s.name AS supplier
      FROM products AS p JOIN categories AS c ON c.id = p.category_id JOIN suppliers AS s ON s.id = p.supplier_id
    entities:
      - {name: product, type: primary, expr: id}
    dimensions:
      - {name: product_name, type: categorical, expr: name, label: Product}
      - {name: category, type: categorical, config: {meta: {synonyms: [product category]}}}
      - {name: supplier, type: categorical}

  - name: refunds
    sql_query: SELECT r.*, o.customer_id FROM refunds AS r JOIN orders AS o ON o.id = r.order_id
    defaults: {agg_time_dimension: refund_date}
    entities:
      - {name: refund, type: primary, expr: id}
      - {name: purchase, type: foreign, expr: order_id}
      - {name: customer, type: foreign, expr: customer_id}
    dimensions:
      - {name: refund_date, type: time, type_params: {time_granularity: day}}
      - {name: reason, type: categorical, config: {meta: {synonyms: [refund reason]}}}
    measures:
      - {name: refunded_amount, agg: sum, expr: amount}

metrics:
  - name: revenue
    description: What was charged for items, without cancelled orders and shipping, before refunds.
    type: simple
    type_params: {measure: {name: revenue, fill_nulls_with: 0}}
    config: {meta: {synonyms: [sales, turnover, 销售额, 收入]}}
  - name: net_revenue
    description: Revenue after refunds, which are taken off in the period in which they are paid.
    type: derived
    type_params: {expr: revenue - refunded_amount, metrics: [revenue, refunded_amount]}
    config: {meta: {synonyms: [net sales]}}
  - name: refunded_amount
    description: Money paid back to customers.
    type: simple
    type_params: {measure: {name: refunded_amount, fill_nulls_with: 0}}
    config: {meta: {synonyms: [refunds, refund amount, amount refunded]}}
  - name: units_sold
    description: The number of units of products sold.
    type: simple
    type_params: {measure: units_sold}
    config: {meta: {synonyms: [units, sales volume]}}
  - name: cost_of_goods
    description: What the shop paid for the items that it sold.
    type: simple
    type_params: {measure: cost_of_goods}
    config: {meta: {synonyms: [cogs, cost of goods sold]}}
  - name: gross_profit
    description: Revenue less the cost of goods.
    type: derived
    type_params: {expr: revenue - cost_of_goods, metrics: [revenue, cost_of_goods]}
    config: {meta: {synonyms: [profit]}}
  - name: gross_margin
    description: Gross profit as a share of revenue.
    type: ratio
    type_params: {numerator: gross_profit, denominator: revenue}
    config: {meta: {synonyms: [margin]}}
  - name: order_count
    description: The number of orders that were not cancelled.
    type: simple
    type_params: {measure: orders}
    config: {meta: {synonyms: [orders, 订单数]}}
  - name: average_order_value
    description: Revenue for each order, on average.
    type: ratio
    type_params: {numerator: revenue, denominator: order_count}
    config: {meta: {synonyms: [aov, basket size]}}
  - name: placed_orders
    description: The number of orders, with the cancelled ones.
    type: simple
    type_params: {measure: placed_orders}
  - name: cancelled_orders
    description: The number of orders that were cancelled.
    type: simple
    type_params: {measure: cancelled_orders}
    config: {meta: {synonyms: [cancellations]}}
  - name: cancellation_rate
    description: Cancelled orders as a share of all orders placed.
    type: ratio
    type_params: {numerator: cancelled_orders, denominator: placed_orders}
  - name: active_customers
    description: The number of customers who bought something.
    type: simple
    type_params: {measure: active_customers}
    config: {meta: {synonyms: [buyers]}}
  - name: new_customers
    description: The number of customers who signed up.
    type: simple
    type_params: {measure: new_customers}
    config: {meta: {synonyms: [signups]}}
  - name: customer_base
    description: The number of customers who had signed up by a day.
    type: cumulative
    type_params: {measure: new_customers, cumulative_type_params: {period_agg: last}}
