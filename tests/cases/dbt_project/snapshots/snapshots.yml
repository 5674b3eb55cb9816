snapshots:
  - name: rider_history
    description: Every state that a rider has had.
  - name: dock_history
    description: Every state that a dock has had.
    relation: ref('docks')
    config: {schema: past, unique_key: code, strategy: check, check_cols: all}
