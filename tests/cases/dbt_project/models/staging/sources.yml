sources:
  - name: app
    schema: raw
    tables:
      - name: rentals
        identifier: rental_events
        description: Rentals as the app wrote them.
        columns:
          - name: id
            tests: [unique]
      - name: riders
