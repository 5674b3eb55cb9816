reflection_nodes:
  count_first:
    description: you need to know how many rows each table has
    steps: [count_rows, generate_sql, execute_sql, reflect]
