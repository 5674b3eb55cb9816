ensemble:
  description: Two candidates from different prompts, more only if they disagree, and a vote on their results.
  steps:
    - schema_linking
    - parallel: [generate_sql, second_opinion]
    - selection
    - reflect
    - output
  nodes:
    selection: {waves: 1}

second_opinion:
  description: A part of ensemble. A query from another prompt.
  steps: [generate_sql]
  nodes:
    generate_sql: {prompt: second_opinion.j2}

sampled:
  description: A part of ensemble. A query drawn at random.
  steps: [generate_sql]
  nodes:
    generate_sql: {temperature: 0.8}

sampled_list:
  description: A part of ensemble. A small model gets the schema as a short list, in place of sampling.
  steps: [sampled]
  nodes:
    generate_sql: {layout: list}

sampled_narrow:
  description: A part of ensemble. A small model is pointed to the likeliest tables, in place of sampling.
  steps: [sampled]
  nodes:
    generate_sql: {layout: narrow}

reflection_nodes:
  more_candidates:
    - parallel: [sampled_narrow, sampled_list]
    - selection
