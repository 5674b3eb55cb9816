# Verified questions and their SQL, one YAML document each.
version: 1
---
question: How many orders?
sql: SELECT count(*) FROM orders
columns: sha-fc4d266e512b
