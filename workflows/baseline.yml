baseline:
  description: One call with the raw CREATE TABLE statements, and no repair. Gains are stated against it.
  steps: [schema_linking, generate_sql, execute_sql, output]
  nodes:
    schema_linking: {raw: true, max_values: 0, samples: false, examples: null, definitions: false, describe: false}
    generate_sql: {prompt: baseline.j2, retries: 0}
    restate: {enabled: false}
    execute_sql: {check: false}
