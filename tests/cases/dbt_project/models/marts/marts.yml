models:
  - name: rentals
    description: One row for each rental.
    columns:
      - name: rental_id
        data_tests: [unique, not_null]
      - name: rider_id
        data_tests:
          - relationships:
              arguments: {to: "ref('riders')", field: rider_id}
      - name: dock
        tests:
          - relationships: {to: "ref('docks')", field: code}
          - unique: {config: {where: "state = 'open'"}}
      - name: state
        description: '{{ doc("rental_state") }}'
        tests:
          - accepted_values: {values: [open, done, void]}
  - name: riders
    description: People who have signed up.
    latest_version: 2
    columns:
      - {name: rider_id, data_tests: [unique]}
      - {name: email, description: Where receipts go.}
    versions:
      - v: 1
        columns:
          - {include: all, exclude: [email]}
      - v: 2
  - name: old_takings
    deprecation_date: 2024-01-01
    config: {schema: archive}
  - name: takings
    description: Money taken, in cents.
