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
a draft in the analysis channel:
  reply: "<|channel|>analysis<|message|>Try ```sql\nSELECT id FROM orders\n```<|end|><|start|>assistant<|channel|>final<|message|>SELECT city FROM orders<|return|>"
  sql: "SELECT city FROM orders"
an analysis that never ends:
  reply: "<|channel|>analysis<|message|>Try ```sql\nSELECT id FROM orders\n```"
  sql: null
an analysis, then a plain message:
  reply: "<|channel|>analysis<|message|>```sql\nSELECT id FROM orders\n```<|end|><|start|>assistant<|message|>SELECT city FROM orders"
  sql: "SELECT city FROM orders"
channels whose tokens the server dropped:
  reply: "analysisWe might use ```sql\nSELECT id FROM orders\n``` No.assistantfinalSELECT city FROM orders"
  sql: "SELECT city FROM orders"
Mistral's thoughts:
  reply: "[THINK]It's ```sql\nSELECT id FROM orders\n```[/THINK]SELECT city FROM orders"
  sql: "SELECT city FROM orders"
Kimi's thoughts:
  reply: "◁think▷```sql\nSELECT id FROM orders\n```◁/think▷SELECT city FROM orders"
  sql: "SELECT city FROM orders"
Seed's thoughts:
  reply: "<seed:think>```sql\nSELECT id FROM orders\n```</seed:think>SELECT city FROM orders"
  sql: "SELECT city FROM orders"
Granite's thoughts:
  reply: "Here is my thought process: ```sql\nSELECT id FROM orders\n``` Here is my response: SELECT city FROM orders"
  sql: "SELECT city FROM orders"
thoughts and a solution in tokens:
  reply: "<|begin_of_thought|>```sql\nSELECT id FROM orders\n```<|end_of_thought|><|begin_of_solution|>SELECT city FROM orders<|end_of_solution|>"
  sql: "SELECT city FROM orders"
reasoning after the query:
  reply: "SELECT city FROM orders\n<reasoning>Not ```sql\nSELECT id FROM orders\n```</reasoning>"
  sql: "SELECT city FROM orders"
markers inside a string:
  reply: "SELECT id FROM orders WHERE note IN ('a [THINK] b', '<|im_end|> c', 'd </s>')"
  sql: "SELECT id FROM orders WHERE note IN ('a [THINK] b', '<|im_end|> c', 'd </s>')"
a stop token:
  reply: "SELECT city FROM orders<|im_end|>"
  sql: "SELECT city FROM orders"
a stop token in a fence:
  reply: "```sql\nSELECT city FROM orders</s>"
  sql: "SELECT city FROM orders"
DeepSeek's stop token:
  reply: "SELECT city FROM orders<｜end▁of▁sentence｜>"
  sql: "SELECT city FROM orders"
a made-up turn after the stop token:
  reply: "```sql\nSELECT city FROM orders\n```<|im_end|>\n<|im_start|>user\nAnd ids?<|im_end|>\n```sql\nSELECT id FROM orders\n```"
  sql: "SELECT city FROM orders"
a variant:
  reply: "```sql\nSELECT city FROM orders\n```\nFor one city only, you could use:\n```sql\nSELECT id FROM orders\n```"
  sql: "SELECT city FROM orders"
a variant after an explanation:
  reply: "```sql\nSELECT city FROM orders\n```\nThe final query is sound.\n\nIf you want the ids instead:\n```sql\nSELECT id FROM orders\n```"
  sql: "SELECT city FROM orders"
two variants:
  reply: "```sql\nSELECT city FROM orders\n```\n### Alternative\n```sql\nSELECT id FROM orders\n```\nAnd with a limit:\n```sql\nSELECT id FROM orders LIMIT 1\n```"
  sql: "SELECT city FROM orders"
a variant named in its comment:
  reply: "```sql\nSELECT city FROM orders\n```\n```sql\n-- Optional: the ids\nSELECT id FROM orders\n```"
  sql: "SELECT city FROM orders"
a variant with no fence:
  reply: "SELECT city FROM orders;\n\nYou can also list the ids:\n\nSELECT id FROM orders;"
  sql: "SELECT city FROM orders"
a variant that binds, after an answer that does not:
  reply: "```sql\nSELECT cty FROM orders\n```\nOr, for the ids:\n```sql\nSELECT id FROM orders\n```"
  sql: "SELECT cty FROM orders"
a variant for another schema:
  reply: "```sql\nSELECT town FROM orders\n```\nIf the column is called city, use:\n```sql\nSELECT city FROM orders\n```"
  sql: "SELECT city FROM orders"
a correction:
  reply: "```sql\nSELECT id FROM orders\n```\nWait, that is wrong: you could use this instead:\n```sql\nSELECT city FROM orders\n```"
  sql: "SELECT city FROM orders"
a correction with no fence:
  reply: "```sql\nSELECT id FROM orders\n```\nOops, I misread. It should be:\n\nSELECT city FROM orders"
  sql: "SELECT city FROM orders"
a correction, then a variant:
  reply: "```sql\nSELECT id FROM orders\n```\nThat's not right.\n```sql\nSELECT city FROM orders\n```\nAlternatively:\n```sql\nSELECT id FROM orders\n```"
  sql: "SELECT city FROM orders"
a reply that builds up:
  reply: "First the ids:\n```sql\nSELECT id FROM orders\n```\nNow you can take the cities:\n```sql\nSELECT city FROM orders\n```"
  sql: "SELECT city FROM orders"
options, then the final query:
  reply: "```sql\nSELECT id FROM orders\n```\nOr:\n```sql\nSELECT id FROM orders LIMIT 1\n```\nThe final query is:\n```sql\nSELECT city FROM orders\n```"
  sql: "SELECT city FROM orders"
a final query that only DuckDB would parse:
  reply: "```sql\nSELECT id FROM orders\n```\nThen:\n```sql\nPIVOT orders ON city USING sum(total) ORDER BY 1\n```"
  sql: "PIVOT orders ON city USING sum(total) ORDER BY 1"
  dialect: duckdb
FROM first:
  reply: "FROM orders\nSELECT count(*)"
  sql: "FROM orders\nSELECT count(*)"
FROM first in lower case:
  reply: "Try this:\nfrom orders select count(*)\n\nIt counts them."
  sql: "from orders select count(*)"
  dialect: duckdb
FROM first on the fence's line:
  reply: "```FROM\norders SELECT id```"
  sql: "FROM\norders SELECT id"
  dialect: duckdb
prose that starts with from:
  reply: "From the orders table\nSELECT city FROM orders"
  sql: "SELECT city FROM orders"
  dialect: duckdb
a clause that prose quotes:
  reply: "SELECT city FROM orders;\n\nHere `FROM orders` names the table."
  sql: "SELECT city FROM orders"
  dialect: duckdb
the rest of a broken query:
  reply: "select count(* \nfrom orders"
  sql: null
  dialect: duckdb
Markdown's escapes:
  reply: "SELECT count(\\*), customer\\_id FROM orders WHERE total \\> 1"
  sql: "SELECT count(*), customer_id FROM orders WHERE total > 1"
an escape in a pattern:
  reply: "SELECT \"customer\\_id\" FROM orders WHERE note LIKE 'a\\_b' ESCAPE '\\' AND customer\\_id = 1"
  sql: "SELECT \"customer_id\" FROM orders WHERE note LIKE 'a\\_b' ESCAPE '\\' AND customer_id = 1"
an escape in a CTE's name:
  reply: "WITH all\\_ids AS (SELECT id FROM orders) SELECT * FROM all\\_ids"
  sql: "WITH all_ids AS (SELECT id FROM orders) SELECT * FROM all_ids"
an escape in JSON:
  reply: "{\"sql\": \"SELECT customer\\_id FROM orders\"}"
  sql: "SELECT customer_id FROM orders"
a plan goes to the guard whole:
  reply: "EXPLAIN SELECT city FROM orders"
  sql: "EXPLAIN SELECT city FROM orders"
