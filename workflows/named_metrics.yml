named_metrics:
  description: As reflection, but a question that names a metric gets its definition. A small model's default.
  steps: [schema_linking, search_metrics, generate_sql, execute_sql, reflect, output]
  nodes:
    search_metrics: {only_named: true}
