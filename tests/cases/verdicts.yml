# A gold answer and a prediction, with the rules under which it is right and wrong.
column order: {gold: "SELECT id, city FROM orders", sql: "SELECT city, id FROM orders", right: [spider, defog, custom], wrong: [bird]}
row order that the gold query sets: {gold: SELECT id FROM orders ORDER BY id, sql: SELECT id FROM orders ORDER BY id DESC, right: [bird, defog], wrong: [spider, custom]}
row order in a subquery: {gold: SELECT id FROM (SELECT id FROM orders ORDER BY id), sql: SELECT id FROM orders ORDER BY id DESC, right: [custom], wrong: [spider]}
row order that the question asks for: {question: Sort the ids, gold: SELECT id FROM orders ORDER BY id, sql: SELECT id FROM orders ORDER BY id DESC, wrong: [defog]}
a missing DISTINCT: {gold: SELECT DISTINCT city FROM orders, sql: SELECT city FROM orders, right: [spider, bird, defog], wrong: [custom]}
an extra column: {gold: SELECT id FROM orders, sql: "SELECT id, city FROM orders", right: [defog], wrong: [spider, bird, custom]}
rounding: {gold: SELECT 0.3, sql: SELECT 0.1 + 0.2, right: [defog, custom], wrong: [spider, bird]}
rows out of line: {gold: "SELECT id, id * 10 FROM orders", sql: "SELECT id, 40 - id * 10 FROM orders", wrong: [spider, bird, defog, custom]}
two empty results: {gold: SELECT id FROM orders WHERE 0, sql: "SELECT id, city FROM orders WHERE 0", right: [spider, bird, custom]}
the word value: {gold: SELECT 1, sql: SELECT value, right: [spider], wrong: [custom]}
a spaced operator and a tab: {gold: SELECT 2 > = 1, sql: "SELECT 1\tshop", right: [spider]}
a comment on its own line: {gold: SELECT 2, sql: "SELECT 1 -- one\n\t+ 1", right: [spider, custom]}
a difference past the row cap:
  gold: WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000) SELECT i FROM n
  sql: WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3001) SELECT i FROM n
  wrong: [spider, bird, defog, custom]
endless rows: {gold: SELECT 1, sql: WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n, wrong: [spider, bird, defog, custom]}
variants and subsets: {gold: "SELECT 9; SELECT {id, name}, count(*) FROM customers GROUP BY {};", sql: "SELECT name, 1 FROM customers", right: [defog]}
a gold result as text: {results: ["city,total\nOslo,5.50\nLyon,30\n"], sql: "SELECT sum(total), city FROM orders GROUP BY city", right: [spider2, custom]}
a hundredth and a NULL: {results: ["a,b\n1.005,0\n"], sql: "SELECT 1, NULL, 'extra'", right: [spider2], wrong: [custom]}
any gold file: {results: ["a\n1\n", "a\n2\n"], sql: SELECT 2, right: [spider2]}
only the columns that count: {results: ["a,b\n1,2\n"], columns: [1], sql: SELECT 2, right: [spider2]}
leading zeros are text: {results: ["a\n007\n"], sql: SELECT 7, wrong: [custom]}
