version: 2

models:
  - name: account_scores
    description: One row for each customer that has had an order delivered.
    columns:
      - name: account_id
        data_tests:
          - unique
          - not_null
          - relationships:
              arguments: {to: "source('raw', 'accounts')", field: id}
      - name: score
        description: From 0 to 100. Higher is worse, so 100 is the least healthy.
      - name: band
        description: A = healthy, B = at risk of churn, C = on the watch list.
        data_tests:
          - accepted_values:
              arguments: {values: [A, B, C]}

  - name: fct_invoices
    description: "{{ doc('invoices') }}"
    latest_version: 2
    columns:
      - name: invoice_id
        data_tests: [unique, not_null]
      - name: doc_type
        description: "{{ doc('doc_type') }}"
        data_tests:
          - accepted_values:
              arguments: {values: [F2, G2, F5]}
      - name: paid_on
        description: Empty until the invoice is paid.
      - name: amount
        description: "{{ doc('cents') }}"
    versions:
      - v: 1
        description: Frozen at the end of October 2024, for the auditors.
        deprecation_date: 2024-11-01
      - v: 2
      - v: 3
        description: A prerelease that still lacks ledger B. Report from version 2.

  - name: subscription_rollup
    description: The official monthly recurring revenue (MRR), by plan, at the end of each closed month.
    columns:
      - name: month
        description: The first day of the month.
        data_tests: [not_null]
      - name: accounts
        description: Subscribers on the last day of the month.
      - name: run_amt
        description: MRR in dollars.

  - name: mrr_by_month
    description: Deprecated, since it overstates MRR by counting yearly fees in full. Use subscription_rollup.
    deprecation_date: 2025-01-31
