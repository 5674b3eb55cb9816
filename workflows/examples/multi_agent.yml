# Three agents answer at once, each under its own settings, and a vote on their results decides.
#   text2sql ask --db demo --config workflows/examples/multi_agent.yml "How many key accounts were there in 2024?"
workflow:
  plan: multi_agent

multi_agent:
  - schema_linking
  - parallel: [by_metrics, by_documents, by_exploring]
  - selection
  - execute_sql
  - output

by_metrics:
  steps: [search_metrics, date_parser, generate_sql]
  config: multi/metrics.yml
by_documents:
  steps: [doc_search, date_parser, generate_sql, reflect]
  config: multi/documents.yml
by_exploring:
  steps: [reasoning, reflect]
  config: multi/exploring.yml
