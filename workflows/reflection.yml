workflow:
  plan: reflection

reflection:
  description: Writes a query and runs it. If it fails or looks wrong, tries again in another way.
  steps: [schema_linking, generate_sql, execute_sql, reflect, output]

reflection_nodes:
  schema_linking:
    description: a table or column that you need is not shown
    steps: [schema_linking, generate_sql, execute_sql, reflect]
  doc_search:
    description: "a term needs the team's documents; add a line `KEYWORDS: ...`"
    steps: [doc_search, generate_sql, execute_sql, reflect]
  reasoning:
    description: explore the data with tools first
    steps: [reasoning, execute_sql, reflect]
  probing:
    description: look at the data with a few small queries first
    steps: [probe_data, reflect]
  second_candidate: [sampled_narrow, selection, reflect]
  simple_regenerate: [execute_sql, reflect]
  part: [schema_linking, generate_sql, execute_sql, reflect]
  sections: [answer_sections]
  why: [measure_change, split_change, drill_change, report_change]
  dimension: [split_dimension]
