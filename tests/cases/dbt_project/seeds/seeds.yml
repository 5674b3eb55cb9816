seeds:
  - name: docks
    description: Where bikes are parked.
    columns:
      - {name: code, data_tests: [unique]}
