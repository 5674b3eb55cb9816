# What the guard makes of a query. One that is `not allowed` goes back to the model, and one that is `refused` does not.
a known table function on Snowflake:
  dialect: snowflake
  is: runs
  sql: "SELECT * FROM TABLE(FLATTEN(input => x)), TABLE(GENERATOR(ROWCOUNT => 3)), LATERAL SPLIT_TO_TABLE(a, ',')"
a known table function on Trino: {dialect: trino, is: runs, sql: "SELECT * FROM TABLE(sequence(start => 1, stop => 3))"}
JSON on SQL Server: {dialect: tsql, is: runs, sql: "SELECT * FROM t CROSS APPLY OPENJSON(a) WITH (x int)"}
an unknown function on Snowflake: {dialect: snowflake, is: not allowed, sql: "SELECT * FROM TABLE(report(1))"}
one with a window:
  dialect: snowflake
  is: not allowed
  sql: "SELECT * FROM t, TABLE(a.report(x) OVER (PARTITION BY y))"
one around a known one: {dialect: snowflake, is: not allowed, sql: "SELECT * FROM t JOIN TABLE(report(flatten(x))) r"}
a known name in a user's schema: {dialect: snowflake, is: not allowed, sql: "SELECT * FROM TABLE(mine.flatten(x))"}
another engine's name: {dialect: snowflake, is: not allowed, sql: "SELECT * FROM TABLE(json_each(x))"}
a table named by a variable: {dialect: snowflake, is: not allowed, sql: "SELECT * FROM TABLE($name)"}
an unknown function on Oracle: {dialect: oracle, is: not allowed, sql: "SELECT * FROM TABLE(report(1))"}
a shared lock: {dialect: mysql, is: not allowed, sql: "SELECT * FROM orders LOCK IN SHARE MODE"}
a hint: {dialect: mysql, is: not allowed, sql: "SELECT /*+ NO_ICP(orders) */ id FROM orders"}
a running total in a variable: {dialect: mysql, is: not allowed, sql: "SELECT @n := @n + 1 FROM orders"}
a table's definition: {dialect: mysql, is: not allowed, sql: "SHOW CREATE TABLE orders"}
a plan as JSON:
  dialect: mysql
  is: not allowed
  sql: "EXPLAIN FORMAT=JSON SELECT replace(city, 'a', 'delete') FROM orders"
a plan with options: {dialect: postgres, is: not allowed, sql: "EXPLAIN (ANALYZE, FORMAT JSON) SELECT 1"}
a plan on SQLite: {dialect: sqlite, is: not allowed, sql: "EXPLAIN QUERY PLAN SELECT 1"}
a table's size: {dialect: postgres, is: not allowed, sql: "SELECT pg_table_size('orders')"}
a crosstab:
  dialect: postgres
  is: not allowed
  sql: "SELECT * FROM crosstab('SELECT a, b, c FROM t') AS (a text, x int)"
a comment in an operator: {dialect: postgres, is: not allowed, sql: "SELECT 1 #-- one\n2"}
a crosstab that writes:
  dialect: postgres
  is: refused
  sql: "SELECT * FROM crosstab($$DELETE FROM t RETURNING *$$) AS (a text)"
a plan of a write:
  dialect: postgres
  is: refused
  sql: "EXPLAIN (ANALYZE) WITH d AS (DELETE FROM t RETURNING *) SELECT 1"
a plan of a file read: {dialect: duckdb, is: refused, sql: "EXPLAIN SELECT * FROM 'secret.csv'"}
a summary of a file: {dialect: duckdb, is: refused, sql: "SUMMARIZE 'secret.csv'"}
a nested summary of a file: {dialect: duckdb, is: refused, sql: "SELECT * FROM (SUMMARIZE 'secret.csv')"}
a pragma that acts: {dialect: sqlite, is: refused, sql: "PRAGMA wal_checkpoint"}
a pragma that sets: {dialect: sqlite, is: refused, sql: "PRAGMA journal_mode(delete)"}
a write after a harmless refusal: {dialect: mysql, is: refused, sql: "SHOW TABLES; DROP TABLE orders"}
a write after broken text: {dialect: postgres, is: refused, sql: "SELECT FROM WHERE; SELECT * INTO t FROM orders"}
a lock beside a file read:
  dialect: postgres
  is: refused
  sql: "SELECT pg_read_file('notes.txt') FROM orders FOR UPDATE"
a write in a comment that runs: {dialect: mysql, is: refused, sql: "SELECT 1 /*! INTO OUTFILE 'out.txt' */"}
an unknown function given a file: {dialect: duckdb, is: refused, sql: "SELECT * FROM load_sheet('secret.xlsx')"}
a file read beside an operator: {dialect: postgres, is: refused, sql: "SELECT a <<= pg_read_file('notes.txt')::inet"}
a call by a dot beside an operator: {dialect: postgres, is: refused, sql: "SELECT a <% g.pg_sleep FROM g"}
a writing CTE beside an operator:
  dialect: postgres
  is: refused
  sql: "WITH d AS (DELETE FROM t WHERE a <#> b < 1 RETURNING *) SELECT 1"
a file read in JSON_TABLE:
  dialect: mysql
  is: refused
  sql: "SELECT * FROM JSON_TABLE(load_file('a'), '$' COLUMNS (a INT EXISTS PATH '$')) t"
JSON_TABLE into a file:
  dialect: mysql
  is: refused
  sql: "SELECT * FROM JSON_TABLE('1', '$' COLUMNS (a INT PATH '$')) t INTO OUTFILE 'a'"
JSON_TABLE into a table:
  dialect: postgres
  is: refused
  sql: "SELECT * INTO u FROM JSON_TABLE('1', '$' COLUMNS (a int EXISTS PATH '$')) t"
a sequence in a default:
  dialect: postgres
  is: refused
  sql: "SELECT * FROM JSON_TABLE('1', '$' COLUMNS (a int DEFAULT nextval('s') ON EMPTY)) t"
a call by a dot in JSON_QUERY:
  dialect: postgres
  is: refused
  sql: "SELECT JSON_QUERY(d, '$' PASSING (g).pg_sleep AS x WITH WRAPPER) FROM g"
a file read in XMLTABLE:
  dialect: postgres
  is: refused
  sql: "SELECT * FROM XMLTABLE('/a' PASSING BY REF (pg_read_file('a')::xml) COLUMNS a int) t"
