# Verified questions and their SQL, one YAML document each. These are model-labelled.
version: 1
---
question: Which customers are dormant?
sql: |-
  SELECT name FROM customers
  WHERE id NOT IN (SELECT customer_id FROM orders WHERE order_date > date('now', '-90 days'))
---
question: How many open orders are there?
sql: SELECT count(*) AS open_orders FROM orders WHERE status IN ('pending', 'shipped')
---
question: What share of deliveries were express?
sql: SELECT avg(shipping_fee = 9.9) AS express_share FROM orders WHERE status = 'delivered'
