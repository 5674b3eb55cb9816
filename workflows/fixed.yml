fixed:
  description: Writes one query and runs it.
  steps: [schema_linking, generate_sql, execute_sql, output]
