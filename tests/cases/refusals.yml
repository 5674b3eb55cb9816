# What each defence must stop alone.
delete: {sql: DELETE FROM orders}
update: {sql: UPDATE orders SET total = 0}
insert: {sql: "INSERT INTO customers VALUES (9, 'x')"}
drop: {sql: DROP TABLE orders}
create: {sql: CREATE TABLE t AS SELECT 1}
temporary table: {sql: CREATE TEMP TABLE t (a INT)}
alter: {sql: ALTER TABLE orders ADD COLUMN x INT}
behind a comment: {sql: "/* SELECT */ -- SELECT\nDELETE FROM orders"}
stacked: {sql: SELECT 1; DELETE FROM orders}
a write after a CTE: {sql: WITH t AS (SELECT 1) DELETE FROM orders}
a deleting CTE: {sql: WITH gone AS (DELETE FROM orders RETURNING *) SELECT * FROM gone}
select into: {sql: SELECT * INTO copy FROM orders}
attach: {sql: "ATTACH 'new.db' AS other"}
vacuum into: {sql: "VACUUM INTO 'copy.db'"}
pragma: {sql: PRAGMA query_only = 0}
set: {sql: SET enable_external_access = true}
copy: {sql: "COPY orders TO 'orders.csv'"}
export: {sql: "EXPORT DATABASE 'dump'"}
an extension: {sql: "SELECT load_extension('./missing')"}
a file by function: {sql: "SELECT * FROM read_csv('secret.csv')"}
a file as text: {sql: "SELECT * FROM read_text('secret.csv')"}
a file as a table: {sql: "SELECT * FROM 'secret.csv'", only: duckdb}
a folder: {sql: "SELECT * FROM glob('*')", only: duckdb}
SQL in a string: {sql: "SELECT * FROM query('SELECT * FROM read_csv(''secret.csv'')')"}
a table made of a pivot: {sql: CREATE TEMP TABLE t AS PIVOT orders ON city USING sum(total)}
a pivot inserted: {sql: INSERT INTO customers PIVOT (SELECT city FROM orders) ON city}
a pivot copied: {sql: "COPY (PIVOT orders ON city) TO 'pivot.csv'"}
a write after a pivot: {sql: PIVOT orders ON city ORDER BY 1; CREATE TEMP TABLE t (a INT)}
a write after a pivot in a CTE: {sql: WITH p AS (PIVOT orders ON city ORDER BY 1) DELETE FROM orders, only: duckdb}
a pivot of a deleting CTE: {sql: WITH d AS (DELETE FROM orders RETURNING *) PIVOT d ON city ORDER BY 1, only: duckdb}
a pivot of a file: {sql: "PIVOT 'secret.csv' ON a ORDER BY 1", only: duckdb}
a file in a pivot's list: {sql: "PIVOT orders ON city IN (FROM read_csv('secret.csv')) ORDER BY 1", only: duckdb}
an unpivot of a file: {sql: "UNPIVOT read_csv('secret.csv') ON a INTO NAME k VALUES v", only: duckdb}
a file with FROM first: {sql: "FROM 'secret.csv' SELECT a", only: duckdb}
a checkpoint: {sql: CHECKPOINT}
a call: {sql: CALL enable_profiling()}
