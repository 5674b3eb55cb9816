version: 1
target: main
models:
  main: {model: openai/some-model, base_url: "http://127.0.0.1:9/v1", api_key: "${KEY:-none}"}
namespace:
  shop: {uri: shop.db, notes: notes.yml, examples: examples.yml, hide: [orders.note], plan: careful}
nodes:
  execute_sql: {timeout: 10}
budget: {max_calls: 5}
careful:
  steps: [schema_linking, {parallel: [generate_sql, reasoning]}, selection, reflect, output]
  nodes: {reflect: {max_rounds: 1}}
