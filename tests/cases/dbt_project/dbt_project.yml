name: bikes
profile: bikes
vars:
  history: past
models:
  bikes:
    +materialized: table
    staging:
      +schema: staging
    marts:
      finance:
        +schema: finance
      abandoned:
        +enabled: false
seeds:
  bikes:
    +schema: lookup
