version: 2

sources:
  - name: raw
    description: Nightly loads from the shop, the CRM and billing.
    tables:
      - name: accounts
        description: Companies in the CRM.
        columns:
          - name: id
            data_tests: [unique, not_null]
          - name: seg
            description: "{{ doc('segment') }}"
            data_tests:
              - accepted_values:
                  arguments: {values: [1, 2, 3, 4], quote: false}
          - name: owner_id
            description: The sales rep who looks after the account.
      - name: orders
        description: Hardware orders, one row each.
        columns:
          - name: id
            data_tests: [unique, not_null]
          - name: account_id
            data_tests:
              - relationships:
                  arguments: {to: "source('raw', 'accounts')", field: id}
          - name: status
            description: "{{ doc('order_status') }}"
          - name: subtotal
            description: "The value of the goods, before discount, tax and shipping. {{ doc('cents') }}"
          - name: discount
            description: "{{ doc('cents') }}"
          - name: tax
            description: "{{ doc('cents') }}"
          - name: shipping
            description: "What the customer is charged for delivery. {{ doc('cents') }}"
      - name: order_lines
        columns:
          - name: order_id
            data_tests:
              - relationships:
                  arguments: {to: "source('raw', 'orders')", field: id}
          - name: unit_price
            description: "{{ doc('cents') }}"
      - name: payments
        description: Payments for hardware orders, from the payment provider's webhook.
        columns:
          - name: amount
            description: "{{ doc('cents') }}"
      - name: refunds
        description: Kept by hand in a spreadsheet.
        columns:
          - name: reason
            description: R1 = changed their mind, R2 = damaged in transit, R3 = faulty unit, R4 = wrong item sent.
      - name: subscriptions
        description: The terms of each account's software subscription.
        columns:
          - name: bill_cycle
            description: 1 = billed monthly, 2 = billed yearly.
          - name: fee
            description: Dollars for one billing cycle, so twelve months' worth when bill_cycle is 2.
      - name: billing_docs
        description: The billing system's export. Read fct_invoices instead.

  - name: ops
    description: Tables that the operations team loads itself.
    tables:
      - name: tickets
        description: Support tickets.
        columns:
          - name: id
            data_tests: [unique]
          - name: priority
            description: 1 = low, 2 = normal, 3 = high, 4 = urgent.
      - name: depots
        columns:
          - name: kind
            description: O = run by our own staff, T = run by a third party, X = bonded customs store.
      - name: devices
        description: Every unit that was registered to a customer.
        columns:
          - name: serial
            data_tests: [unique, not_null]
          - name: state
            description: A = awaiting installation, L = live in the field, D = dormant, R = returned to us.
            data_tests:
              - accepted_values:
                  arguments: {values: [A, L, D, R]}
