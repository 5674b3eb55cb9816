# For test_engine_contract.py. `types` has expressions with their JSON. `many` makes a billion rows, and `slow` reads them.
sqlite:
  file: shop.db
  lacks: [server, estimate, zones]
  setup: |
    CREATE TABLE customers ( -- Who buys.
      id INTEGER PRIMARY KEY, name TEXT);
    CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers(id),
      city TEXT, -- Where it went.
      total DECIMAL(10, 2));
    INSERT INTO customers VALUES (1, 'Acme'), (2, 'Crème Co');
    INSERT INTO orders VALUES (1, 1, 'Lyon', 10.5), (2, 1, 'Lyon', 20), (3, 2, 'Oslo', NULL);
    CREATE VIEW cities AS SELECT DISTINCT city FROM orders;
    CREATE TABLE gone (n INT); CREATE VIEW broken AS SELECT n FROM gone; DROP TABLE gone
  many: WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t LIMIT 1000000000) SELECT n FROM t
  slow: WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t LIMIT 1000000000) SELECT max(n) FROM t
  types:
    date('2024-02-29'): "2024-02-29"
    json_array(1, 2): "[1,2]"
    "9007199254740993": "9007199254740993"

duckdb:
  file: shop.duckdb
  lacks: [server, estimate]
  setup: |
    CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT);
    CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers(id), city TEXT, total DECIMAL(10, 2));
    COMMENT ON TABLE customers IS 'Who buys.'; COMMENT ON COLUMN orders.city IS 'Where it went.';
    INSERT INTO customers VALUES (1, 'Acme'), (2, 'Crème Co');
    INSERT INTO orders VALUES (1, 1, 'Lyon', 10.5), (2, 1, 'Lyon', 20), (3, 2, 'Oslo', NULL);
    CREATE VIEW cities AS SELECT DISTINCT city FROM orders;
    CREATE TABLE gone (n INT); CREATE VIEW broken AS SELECT n FROM gone; DROP TABLE gone
  many: SELECT * FROM range(1000000000)
  slow: SELECT max(hash(range)) FROM range(100000000000)
  instant: TIMESTAMPTZ '2024-03-01 12:00:00+02'
  types:
    INTERVAL 4 YEAR: P4Y
    INTERVAL '-14 months 3 days 90 minutes 1.5 seconds': P-1Y-2M3DT1H30M1.5S
    INTERVAL 2 DAY: P2DT0S
    DATE 'infinity': infinity
    TIMESTAMP '-infinity': -infinity
    DATE '9999-12-31': "9999-12-31"
    CAST('0.123456789012345678' AS DECIMAL(30, 18)): "0.123456789012345678"
    "[{'a': 1}]": [{a: 1}]

postgres: &postgres
  setup: |
    CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT);
    CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers(id), city TEXT, total DECIMAL(10, 2));
    COMMENT ON TABLE customers IS 'Who buys.'; COMMENT ON COLUMN orders.city IS 'Where it went.';
    INSERT INTO customers VALUES (1, 'Acme'), (2, 'Crème Co');
    INSERT INTO orders VALUES (1, 1, 'Lyon', 10.5), (2, 1, 'Lyon', 20), (3, 2, 'Oslo', NULL);
    CREATE VIEW cities AS SELECT DISTINCT city FROM orders;
    CREATE VIEW broken AS SELECT id / 0 AS n, CAST(id / 0 AS TEXT) AS t FROM orders;
    CREATE ROLE reader LOGIN PASSWORD 's3cr3t-pw'; GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader;
    ALTER DATABASE shop SET DateStyle = 'German'; ALTER DATABASE shop SET IntervalStyle = 'sql_standard';
    ALTER DATABASE shop SET extra_float_digits = -10; ALTER DATABASE shop SET bytea_output = 'escape'
  lacks: [broken_views]
  many: SELECT generate_series(1, 1000000000) AS n
  slow: SELECT max(n + 1) FROM (SELECT generate_series(1, 1000000000) AS n) AS many
  instant: TIMESTAMPTZ '2024-03-01 12:00:00+02'
  types:
    INTERVAL '4 years': P4Y
    INTERVAL '-14 months 3 days 90 minutes 1.5 seconds': P-1Y-2M3DT1H30M1.5S
    INTERVAL '2 days': P2DT0S
    INTERVAL '-90 minutes': -P0DT5400S
    ARRAY[INTERVAL '1 month']: [P1M]
    DATE 'infinity': infinity
    CAST(DATE '2024-02-29' AS TEXT): "2024-02-29"
    CAST(0.1234567890123 AS FLOAT): 0.1234567890123
    CAST('0.123456789012345678' AS DECIMAL(30, 18)): "0.123456789012345678"
    "CAST('{\"a\": [1]}' AS JSONB)": {a: [1]}

pgbouncer: *postgres

mariadb: &mariadb
  setup: |
    CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT) COMMENT 'Who buys.';
    CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER, city TEXT COMMENT 'Where it went.',
      total DECIMAL(10, 2), FOREIGN KEY (customer_id) REFERENCES customers(id));
    INSERT INTO customers VALUES (1, 'Acme'), (2, 'Crème Co');
    INSERT INTO orders VALUES (1, 1, 'Lyon', 10.5), (2, 1, 'Lyon', 20), (3, 2, 'Oslo', NULL);
    CREATE VIEW cities AS SELECT DISTINCT city FROM orders;
    CREATE TABLE gone (n INT); CREATE VIEW broken AS SELECT n FROM gone; DROP TABLE gone;
    CREATE TABLE big AS WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < 1000) SELECT n FROM t;
    CREATE VIEW cube_of_big AS SELECT a.n + b.n + c.n AS n FROM big a, big b, big c;
    ANALYZE TABLE big;
    CREATE USER reader@'127.0.0.1' IDENTIFIED BY 's3cr3t-pw'; GRANT SELECT ON shop.* TO reader@'127.0.0.1';
    SET GLOBAL sql_select_limit = 2, GLOBAL group_concat_max_len = 4
  lacks: [zones]
  many: SELECT n FROM cube_of_big
  slow: SELECT max(n) FROM cube_of_big
  types:
    TIMEDIFF('2024-01-03 00:00:00', '2024-01-01 00:00:00'): P2DT0S
    DATE '2024-02-29': "2024-02-29"
    CAST('0.123456789012345678' AS DECIMAL(30, 18)): "0.123456789012345678"
    JSON_ARRAY(1, 2): "[1, 2]"
    (SELECT group_concat(city ORDER BY id) FROM orders): Lyon,Lyon,Oslo

mysql:
  <<: *mariadb
  costly: SELECT max(a.n + b.n + c.n) FROM big a, big b, big c

trino:
  setup: |
    CREATE SCHEMA shop;
    CREATE TABLE customers (id INTEGER, name VARCHAR) COMMENT 'Who buys.';
    CREATE TABLE orders (id INTEGER, customer_id INTEGER, city VARCHAR COMMENT 'Where it went.', total DECIMAL(10, 2));
    INSERT INTO customers VALUES (1, 'Acme'), (2, 'Crème Co');
    INSERT INTO orders VALUES (1, 1, 'Lyon', 10.5), (2, 1, 'Lyon', 20), (3, 2, 'Oslo', NULL);
    CREATE VIEW cities AS SELECT DISTINCT city FROM orders;
    CREATE TABLE gone (n INT); CREATE VIEW broken AS SELECT n FROM gone; DROP TABLE gone
  lacks: [keys]
  many: SELECT orderkey FROM tpch.sf1000.lineitem
  slow: SELECT max(comment) FROM tpch.sf1000.lineitem
  costly: SELECT max(comment) FROM tpch.sf1.lineitem
  instant: TIMESTAMP '2024-03-01 12:00:00 +02:00'
  types:
    INTERVAL '4' YEAR: P4Y
    INTERVAL '2' DAY: P2DT0S
    CAST('0.123456789012345678' AS DECIMAL(30, 18)): "0.123456789012345678"
    ARRAY[MAP(ARRAY['a'], ARRAY[1])]: [{a: 1}]

clickhouse:
  setup: |
    CREATE DATABASE shop;
    CREATE TABLE shop.customers (id Int32, name String) ORDER BY id COMMENT 'Who buys.';
    CREATE TABLE shop.orders (id Int32, customer_id Nullable(Int64), city LowCardinality(String) COMMENT 'Where it went.',
      total Nullable(Decimal(10, 2))) ORDER BY id;
    INSERT INTO shop.customers VALUES (1, 'Acme'), (2, 'Crème Co');
    INSERT INTO shop.orders VALUES (1, 1, 'Lyon', 10.5), (2, 1, 'Lyon', 20), (3, 2, 'Oslo', NULL);
    CREATE VIEW shop.cities AS SELECT DISTINCT city FROM shop.orders;
    CREATE TABLE shop.gone (n Int32) ORDER BY n; CREATE VIEW shop.broken AS SELECT n FROM shop.gone; DROP TABLE shop.gone;
    CREATE TABLE shop.big ORDER BY n AS SELECT number AS n FROM numbers(200000)
  lacks: [keys]
  many: SELECT number FROM numbers(1000000000)
  slow: SELECT max(sipHash64(number)) FROM numbers(100000000000)
  costly: SELECT sum(n * n) FROM big
  instant: toDateTime('2024-03-01 12:00:00', 'Europe/Athens')
  types:
    INTERVAL 4 YEAR: P4Y
    INTERVAL 2 DAY: P2DT0S
    CAST('0.123456789012345678' AS DECIMAL(30, 18)): "0.123456789012345678"
    "[map('a', 1)]": [{a: 1}]
    (SELECT count(o.id) FROM customers c LEFT JOIN orders o ON o.id = c.id + 10): 0

spark:
  setup: |
    CREATE SCHEMA shop;
    CREATE TABLE shop.customers (id INT, name STRING) USING parquet COMMENT 'Who buys.';
    CREATE TABLE shop.orders (id INT, customer_id INT, city STRING COMMENT 'Where it went.', total DECIMAL(10, 2)) USING parquet;
    INSERT INTO shop.customers VALUES (1, 'Acme'), (2, 'Crème Co');
    INSERT INTO shop.orders VALUES (1, 1, 'Lyon', 10.5), (2, 1, 'Lyon', 20), (3, 2, 'Oslo', NULL);
    CREATE VIEW shop.cities AS SELECT DISTINCT city FROM shop.orders;
    CREATE TABLE shop.gone (n INT) USING parquet; CREATE VIEW shop.broken AS SELECT n FROM shop.gone; DROP TABLE shop.gone
  lacks: [keys]
  many: SELECT id FROM range(0, 1000000000, 1, 20000)
  slow: SELECT max(xxhash64(id)) FROM range(1000000000000)
  instant: TIMESTAMP '2024-03-01 12:00:00+02:00'
  types:
    INTERVAL 4 YEAR: P4Y
    INTERVAL 2 DAY: P2DT0S
    CAST('0.123456789012345678' AS DECIMAL(30, 18)): "0.123456789012345678"
    array(named_struct('a', 1)): [{a: 1}]

snowflake:
  setup: |
    CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT) COMMENT = 'Who buys.';
    CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers(id), city TEXT, total DECIMAL(10, 2));
    INSERT INTO customers VALUES (1, 'Acme'), (2, 'Crème Co');
    INSERT INTO orders VALUES (1, 1, 'Lyon', 10.5), (2, 1, 'Lyon', 20), (3, 2, 'Oslo', NULL);
    CREATE VIEW cities AS SELECT DISTINCT city FROM orders;
    CREATE TABLE gone (n INT); CREATE VIEW broken AS SELECT n FROM gone; DROP TABLE gone;
    CREATE TABLE big AS SELECT row_number() OVER (ORDER BY 1) AS n FROM TABLE(generator(rowcount => 1000))
  # fakesnow keeps no comment on a column and no foreign key, gives no interval, and sends a result in one piece.
  lacks: [column_comments, foreign_keys, broken_views, export]
  many: SELECT a.n FROM big a, big b, big c
  slow: SELECT max(a.n * b.n + c.n * d.n) FROM big a, big b, big c, big d
  instant: CAST('2024-03-01 12:00:00+02:00' AS TIMESTAMP_TZ)
  types:
    CAST('0.123456789012345678' AS DECIMAL(30, 18)): "0.123456789012345678"
    CAST('2024-02-29' AS DATE): "2024-02-29"

bigquery:
  setup: |
    CREATE SCHEMA shop; CREATE SCHEMA other; CREATE TABLE other.secrets (word TEXT);
    CREATE TABLE shop.customers (id INTEGER PRIMARY KEY, name TEXT);
    CREATE TABLE shop.orders (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES shop.customers(id), city TEXT, total DECIMAL(10, 2));
    COMMENT ON TABLE shop.customers IS 'Who buys.'; COMMENT ON COLUMN shop.orders.city IS 'Where it went.';
    INSERT INTO shop.customers VALUES (1, 'Acme'), (2, 'Crème Co');
    INSERT INTO shop.orders VALUES (1, 1, 'Lyon', 10.5), (2, 1, 'Lyon', 20), (3, 2, 'Oslo', NULL);
    CREATE VIEW shop.cities AS SELECT DISTINCT city FROM shop.orders;
    CREATE TABLE shop.gone (n INT); CREATE VIEW shop.broken AS SELECT n FROM shop.gone; DROP TABLE shop.gone;
    CREATE TABLE shop.big (n INT); CREATE TABLE shop.numbers AS SELECT range AS n FROM range(1000)
  many: SELECT a.n FROM numbers a, numbers b, numbers c
  slow: SELECT max(a.n * b.n + c.n * d.n) FROM numbers a, numbers b, numbers c, numbers d
  costly: SELECT max(n) FROM big
  instant: TIMESTAMP '2024-03-01 12:00:00+02:00'
  types:
    INTERVAL 4 YEAR: P4Y
    INTERVAL 2 DAY: P2DT0S
    CAST('1234567890.123456789' AS NUMERIC(30, 9)): "1234567890.123456789"
    "[STRUCT(1 AS a)]": [{a: 1}]
