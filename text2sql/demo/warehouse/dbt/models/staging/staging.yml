version: 2

models:
  - name: stg_orders
    description: Orders as loaded, with the key renamed. Nothing is filtered out.
    columns:
      - name: order_id
        data_tests: [unique, not_null]
      - name: status
        description: "{{ doc('order_status') }}"
        data_tests:
          - accepted_values:
              arguments: {values: [1, 2, 3, 4, 6], quote: false}
      - name: subtotal
        description: "{{ doc('cents') }}"
      - name: discount
        description: "{{ doc('cents') }}"

  - name: stg_payments
    description: Payments as loaded.
    columns:
      - name: payment_id
        data_tests: [not_null]
      - name: order_id
        data_tests:
          - relationships:
              arguments: {to: "ref('stg_orders')", field: order_id}
      - name: amount
        description: "{{ doc('cents') }}"
