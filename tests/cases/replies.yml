# A model's reply, and the SQL that it holds.
a fence: {reply: "```sql\nSELECT 1;\n```", sql: SELECT 1}
a fence that is not closed: {reply: "```sql\nSELECT id FROM orders", sql: SELECT id FROM orders}
thoughts with a query, then the real one:
  reply: "<think>```sql\nSELECT id FROM orders\n```</think>SELECT city FROM orders"
  sql: SELECT city FROM orders
only the closing tag: {reply: "SELECT id FROM orders; no.</think>\nSELECT city FROM orders", sql: SELECT city FROM orders}
thoughts that never end: {reply: "<think>SELECT id FROM orders", sql: null}
a tag inside a string: {reply: "SELECT id FROM orders WHERE note = '<think>'", sql: "SELECT id FROM orders WHERE note = '<think>'"}
several CTEs without a fence:
  reply: "WITH a AS (SELECT id FROM orders),\nb AS (SELECT id FROM a)\nSELECT * FROM b"
  sql: "WITH a AS (SELECT id FROM orders),\nb AS (SELECT id FROM a)\nSELECT * FROM b"
a label: {reply: "SQL: SELECT city FROM orders", sql: SELECT city FROM orders}
a greeting and closing prose:
  reply: "Sure! Here it is:\n\nSELECT city\nFROM orders\nWHERE total > 5\n\nThat's all. Let me know if you need more."
  sql: "SELECT city\nFROM orders\nWHERE total > 5"
prose that starts with select: {reply: "Select the rows that you need from the table.", sql: null}
a semicolon in a string: {reply: "SELECT id FROM orders WHERE note = 'a;b'; Done.", sql: "SELECT id FROM orders WHERE note = 'a;b'"}
the last block that binds:
  reply: "```sql\nSELECT city FROM orders\n```\nOr, in general:\n```sql\nSELECT your_column FROM orders\n```"
  sql: SELECT city FROM orders
JSON with other fields: {reply: '{"why": "x", "sql": "SELECT city FROM orders", "tables": []}', sql: SELECT city FROM orders}
JSON in a fence: {reply: "```json\n{\"sql\": \"SELECT 2\"}\n```", sql: SELECT 2}
an answer from memory: {reply: There are 42 orders., sql: null}
a word that parses: {reply: Sorry, sql: null}
nothing: {reply: "", sql: null}
a write goes to the guard: {reply: "```sql\nDELETE FROM orders\n```", sql: DELETE FROM orders}
a stacked write goes to the guard whole: {reply: "SELECT 1; DROP TABLE orders", sql: "SELECT 1; DROP TABLE orders"}
broken SQL is kept for its error: {reply: "```sql\nSELECT id FROM orders WHERE\n```", sql: SELECT id FROM orders WHERE}
