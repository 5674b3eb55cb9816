# Valid queries that sqlglot does not parse, or that call a table function. `needs` is a key of NEEDS in the test.
# With `orders.note` hidden they give the same rows, unless `hidden` gives the status that they then have.
a pivot:
  engine: duckdb
  sql: PIVOT orders ON city USING sum(total) GROUP BY customer_id ORDER BY customer_id
  rows: [[1, 30, null], [2, null, 5.5]]
a pivot with a list:
  engine: duckdb
  sql: PIVOT orders ON city IN ('Lyon' AS l, 'Oslo') USING count(*) AS n GROUP BY customer_id ORDER BY 1 DESC LIMIT 1
  rows: [[2, 0, 1]]
a pivot after a CTE:
  engine: duckdb
  sql: WITH t AS (SELECT city, total FROM orders) PIVOT t ON city USING sum(total);
  rows: [[30, 5.5]]
a pivot in a CTE:
  engine: duckdb
  sql: WITH p AS (PIVOT orders ON city USING sum(total) GROUP BY customer_id) SELECT max(Lyon) FROM p
  rows: [[30]]
a pivot in a subquery:
  engine: duckdb
  sql: SELECT p.Oslo FROM (PIVOT (SELECT city, total FROM orders) ON city USING sum(total)) p
  rows: [[5.5]]
a pivot of a join:
  engine: duckdb
  sql: PIVOT orders o JOIN customers c ON c.id = o.customer_id ON city USING round(sum(total)) + 1 GROUP BY name ORDER BY name
  rows: [[Acme Trading Ltd, 31, null], [Borealis, null, 7]]
a pivot with a subquery for its list:
  engine: duckdb
  sql: PIVOT (FROM orders SELECT city, total) ON city IN (SELECT max(city) FROM orders) USING sum(total) ORDER BY ALL
  rows: [[5.5]]
a pivot on a CASE:
  engine: duckdb
  sql: PIVOT orders ON CASE WHEN id IN (1, 3) THEN 'odd' ELSE 'even' END USING count(*) GROUP BY city ORDER BY city
  rows: [[Lyon, 1, 1], [Oslo, 0, 1]]
two pivots:
  engine: duckdb
  sql: (PIVOT (SELECT city FROM orders) ON city) UNION ALL (PIVOT (SELECT city, id FROM orders) ON city USING max(id))
  rows: [[2, 1], [2, 3]]
the standard's pivot:
  engine: duckdb
  sql: SELECT Lyon FROM orders PIVOT (sum(total) FOR city IN ('Lyon') GROUP BY customer_id) WHERE customer_id = 1
  rows: [[30]]
an unpivot:
  engine: duckdb
  sql: UNPIVOT (SELECT id, total FROM orders WHERE id = 1) ON COLUMNS(*) INTO NAME k VALUE v ORDER BY k
  rows: [[id, 1], [total, 10]]
a nested unpivot of pairs:
  engine: duckdb
  sql: SELECT k, max(w) FROM (UNPIVOT orders ON (id, total) AS a INTO NAME k VALUES v, w) GROUP BY k
  rows: [[a, 20]]
an unpivot by its other name:
  engine: duckdb
  sql: SELECT count(*) FROM (PIVOT_LONGER orders ON id, total)
  rows: [[6]]
a pivot on a hidden column:
  engine: duckdb
  sql: PIVOT orders ON note USING count(*) GROUP BY city ORDER BY city
  rows: [[Lyon, 1, 0], [Oslo, 0, 1]]
  hidden: failed
FROM first: {engine: duckdb, sql: "FROM orders\nSELECT count(*)\nWHERE total > 6", rows: [[2]]}
FROM alone: {engine: duckdb, sql: FROM customers WHERE id = 2, rows: [[2, Borealis]]}
rows made by DuckDB: {engine: duckdb, sql: "SELECT * FROM repeat_row(1, 2, num_rows = 1)", rows: [[1, 2]]}

an R*Tree: {engine: sqlite, needs: rtree, sql: SELECT id FROM boxes WHERE x0 >= 4, rows: [[2]]}
an R*Tree with a further column:
  engine: sqlite
  needs: rtree
  sql: SELECT label, city FROM boxes b JOIN orders o ON o.id = b.id WHERE x1 < 4
  rows: [[near, Lyon]]

JSON_TABLE:
  engine: mariadb
  sql: SELECT sum(a) FROM JSON_TABLE('[1, 2]', '$[*]' COLUMNS (a INT PATH '$')) AS t
  rows: [[3]]
JSON_TABLE with every clause:
  engine: mariadb
  sql: >-
    SELECT t.* FROM orders o, JSON_TABLE(JSON_OBJECT('c', o.city, 'l', JSON_ARRAY(o.id)), '$' COLUMNS (n FOR ORDINALITY,
    c VARCHAR(9) CHARACTER SET utf8mb4 PATH '$.c', d DECIMAL(4, 1) PATH '$.d' DEFAULT '7' ON EMPTY NULL ON ERROR,
    e INT EXISTS PATH '$.c', NESTED PATH '$.l[*]' COLUMNS (i INT PATH '$'))) AS t WHERE o.id = 3
  rows: [[1, Oslo, 7, 1, 3]]
JSON_TABLE of a hidden column:
  engine: mariadb
  sql: >-
    SELECT a FROM JSON_TABLE((SELECT JSON_ARRAY(min(note)) FROM orders), '$[*]'
    COLUMNS (a TEXT PATH '$' NULL ON EMPTY)) AS t
  rows: [[a;b]]
  hidden: failed

JSON_TABLE on PostgreSQL:
  engine: postgres
  needs: version 17
  sql: SELECT sum(a) FROM JSON_TABLE('[1, 2]', '$[*]' COLUMNS (a int PATH '$')) AS t
  rows: [[3]]
JSON_TABLE with PostgreSQL's clauses:
  engine: postgres
  needs: version 17
  sql: >-
    SELECT t.* FROM orders o, JSON_TABLE(jsonb_build_object('l', ARRAY[o.id, 9]), '$.l[*] ? (@ < $top)' AS root
    PASSING length(o.city) AS top COLUMNS (a numeric(4, 1) PATH '$' DEFAULT 0 ON EMPTY,
    e boolean EXISTS PATH '$.x', j text FORMAT JSON PATH '$' WITH WRAPPER) ERROR ON ERROR) AS t WHERE o.id = 3
  rows: [[3, false, "[3]"]]
JSON_QUERY:
  engine: postgres
  needs: version 17
  sql: SELECT JSON_QUERY(to_jsonb(id), '$' RETURNING text WITH WRAPPER) FROM orders WHERE id = 1
  rows: [["[1]"]]
a JSON path:
  engine: postgres
  sql: SELECT n FROM orders, LATERAL jsonb_path_query(to_jsonb(ARRAY[id]), '$[*] ? (@ > 2)') WITH ORDINALITY AS p(v, n)
  rows: [[1]]
a record:
  engine: postgres
  sql: SELECT a, b FROM jsonb_to_record('{"a":1,"b":"x"}') AS r(a int, b text)
  rows: [[1, x]]
records of a table's type:
  engine: postgres
  sql: SELECT id FROM json_populate_recordset(NULL::orders, '[{"id":7}]')
  rows: [[7]]
  hidden: failed
a table's type in JSON_TABLE:
  engine: postgres
  needs: version 17
  sql: SELECT (r).id FROM JSON_TABLE('{"id":7}', '$' COLUMNS (r orders PATH '$' NULL ON EMPTY)) AS t
  rows: [[7]]
  hidden: failed
several functions side by side:
  engine: postgres
  sql: SELECT * FROM ROWS FROM (generate_series(1, 1), json_to_record('{"a":2}') AS (a int)) AS t
  rows: [[1, 2]]
a plain function as a table: {engine: postgres, sql: "SELECT l FROM orders, lower(city) AS l WHERE id = 3", rows: [[oslo]]}
XMLTABLE:
  engine: postgres
  sql: SELECT a FROM XMLTABLE('/r/a' PASSING '<r><a>4</a></r>' COLUMNS a int PATH '.') AS t
  rows: [[4]]
XMLTABLE with every clause:
  engine: postgres
  sql: >-
    SELECT t.* FROM XMLTABLE(XMLNAMESPACES('urn:a' AS x), '/x:r' PASSING BY REF (XMLPARSE(DOCUMENT '<r xmlns="urn:a"/>'))
    COLUMNS n FOR ORDINALITY, b text PATH 'x:b' DEFAULT 'none' NOT NULL) AS t
  rows: [[1, none]]
networks:
  engine: postgres
  sql: SELECT id FROM orders WHERE ('10.0.0.' || id)::inet <<= '10.0.0.1/32' AND inet '10.0.0.0/8'>>=ANY(ARRAY[inet '10.1.1.1'])
  rows: [[1]]
shapes:
  engine: postgres
  sql: SELECT point(1, 1) ~= point(1, 1), box '(0,0),(1,1)' <<| box '(0,2),(1,3)', @-@ lseg '(0,0),(2,0)', 1<-1
  rows: [[true, true, 2, false]]
similar words:
  engine: postgres
  needs: pg_trgm
  sql: SELECT id FROM customers WHERE name %> 'Trading' AND 'Acme' <% name ORDER BY 'Acme' <<-> name
  rows: [[1]]
vectors:
  engine: postgres
  needs: vector
  sql: SELECT id, ARRAY[id, 1]::vector <#> '[1,2]' FROM orders ORDER BY ARRAY[id, 1]::vector <+> '[3,1]' LIMIT 1
  rows: [[3, -5]]
