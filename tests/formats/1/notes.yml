version: 1
rules: [Leave out test accounts.]
joins: [orders.customer_id = customers.id]
tables:
  orders: {description: Checkouts., synonyms: [purchases], columns: {total: In euros.}}
