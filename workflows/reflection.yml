workflow:
  plan: reflection

reflection:
  description: Writes a query and runs it. If it fails or looks wrong, tries again in another way.
  steps: [schema_linking, generate_sql, execute_sql, reflect, output]

reflection_nodes:
  schema_linking: [schema_linking, generate_sql, execute_sql, reflect]
  doc_search: [doc_search, generate_sql, execute_sql, reflect]
  simple_regenerate: [execute_sql, reflect]
  reasoning: [reasoning, execute_sql, reflect]
  part: [schema_linking, generate_sql, execute_sql, reflect]
