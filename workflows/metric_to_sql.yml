metric_to_sql:
  description: Compiles the company's metrics and computes the dates, often with no model call.
  steps: [schema_linking, search_metrics, date_parser, generate_sql, execute_sql, reflect, output]
