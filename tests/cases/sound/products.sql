-- Cross products that are meant.
SELECT d.code, s.name FROM depots d, staff s
SELECT count(*) AS possible_pairs FROM makers, parts
WITH grid AS (SELECT c.id AS client, d.day FROM clients c, days d) SELECT count(*) FROM grid g LEFT JOIN orders o ON o.client_id = g.client AND o.ordered_on = g.day WHERE o.id IS NULL
WITH grid AS (SELECT o.id AS oid, p.id AS pid FROM orders o, parts p) SELECT oid, pid FROM grid EXCEPT SELECT order_id, part_id FROM lines
WITH posts AS (SELECT s.id, d.code FROM staff s, depots d) SELECT p.id, p.code, count(o.id) FROM posts p LEFT JOIN orders o ON o.staff_id = p.id AND o.depot_code = p.code GROUP BY p.id, p.code
SELECT m.name, p.name FROM makers m, parts p EXCEPT SELECT m.name, p.name FROM makers m JOIN parts p ON p.maker_id = m.id
SELECT c.name, p.name FROM clients c, parts p WHERE c.tier = 'gold' AND p.stock > 100
SELECT d.code, k.day FROM depots d, days k WHERE k.holiday = 0 AND d.country = 'USA'
SELECT s.name, d.name FROM staff s, depots d WHERE s.role = 'director'
SELECT d.code, s.name FROM depots d, staff s WHERE NOT EXISTS (SELECT 1 FROM orders o WHERE o.depot_code = d.code AND o.staff_id = s.id)
SELECT o.id, o.total / first.total AS ratio FROM orders o, orders first WHERE first.id = 1
SELECT p.name, p.price - ref.price FROM parts p, parts ref WHERE ref.sku = 'BR 7'
SELECT o.id, o.total / p.price AS saddles FROM orders o, parts p WHERE p.name = 'saddle'
SELECT l.order_id, l.qty * p.price AS if_bells FROM lines l, parts p WHERE p.id = 6
SELECT o.id, s.name AS escalate_to FROM orders o, staff s WHERE o.outcome = 'lost' AND s.boss_id IS NULL
SELECT o.id, d.name AS candidate FROM orders o, depots d WHERE o.depot_code IS NULL
SELECT p.name, m.name AS could_supply FROM parts p, makers m WHERE p.maker_id IS NULL
SELECT s.name, d.city AS option FROM staff s, depots d WHERE s.depot_code IS NULL ORDER BY d.city
SELECT o.id, c.name AS could_be FROM orders o, clients c WHERE o.client_id IS NULL AND c.city = 'Atlanta'
SELECT o.id, o.total / t.whole FROM orders o, (SELECT sum(total) AS whole FROM orders) t
WITH mean AS (SELECT avg(salary) AS pay FROM staff) SELECT name, salary - pay FROM staff, mean
SELECT a.n, b.n FROM (SELECT count(*) AS n FROM clients) a, (SELECT count(*) AS n FROM orders) b
SELECT a.name, b.name FROM makers a, makers b
SELECT a.code, b.code FROM depots a, depots b WHERE a.code < b.code
SELECT m.name, p.name FROM makers m CROSS JOIN parts p
SELECT m.name, d.code FROM makers m JOIN depots d ON 1 = 1
SELECT s.name, d.code FROM staff s JOIN depots d ON TRUE
SELECT s.name, d.code FROM staff s JOIN depots d ON d.country = 'Belgium'
SELECT o.id, k.day FROM orders o JOIN days k ON k.holiday = 1 WHERE o.status = 'open'
SELECT m.name, p.name FROM makers m JOIN parts p ON p.stock = 0
SELECT m.name, p.name FROM makers m LEFT JOIN parts p ON p.price > 80
SELECT d.code, k.day, p.sku FROM depots d, days k, parts p WHERE k.label = 'Mon' AND p.stock < 10
SELECT count(DISTINCT c.id) AS clients, count(DISTINCT o.id) AS orders FROM clients c, orders o
SELECT max(p.price) - min(l.charged) AS widest_gap FROM parts p, lines l
SELECT avg(abs(p.price - l.charged)) FROM lines l, parts p
SELECT d.code, count(*) AS slots FROM depots d, staff s GROUP BY d.code
SELECT m.name, sum(CASE WHEN p.maker_id = m.id THEN 0 ELSE p.stock END) AS rivals_stock FROM makers m, parts p GROUP BY m.name
SELECT x.tier, y.status FROM (SELECT DISTINCT tier FROM clients) x, (SELECT DISTINCT status FROM orders) y
SELECT DISTINCT c.tier, o.status FROM clients c, orders o
SELECT DISTINCT m.country, p.colour FROM makers m, parts p WHERE p.colour IS NOT NULL
WITH rates(rate) AS (VALUES (5), (10), (20)) SELECT name, rate, price * (100 - rate) / 100 FROM parts, rates
SELECT g.who, g.place FROM (SELECT s.name AS who, d.city AS place FROM staff s, depots d) g WHERE g.place <> 'Ghent'
SELECT (SELECT count(*) FROM orders, parts) - (SELECT count(*) FROM lines) AS empty_cells
SELECT o.id, c.name, d.code FROM orders o JOIN clients c ON c.id = o.client_id, depots d WHERE o.status = 'open'
SELECT d.code || '-' || s.badge AS door_key FROM depots d, staff s ORDER BY 1
SELECT d.code, s.name, (SELECT count(*) FROM orders o WHERE o.depot_code = d.code AND o.staff_id = s.id) FROM depots d, staff s
SELECT k.day, count(*) FILTER (WHERE o.ordered_on <= k.day) AS so_far FROM days k, orders o GROUP BY k.day
SELECT m.name, p.sku, row_number() OVER (ORDER BY m.id, p.id) AS tender FROM makers m, parts p
-- engines: sqlite
SELECT d.code, s.badge FROM depots d JOIN staff s
SELECT count(*) AS combinations FROM makers INNER JOIN parts
-- engines: duckdb postgres
SELECT p.name, n, p.price * n FROM parts p, generate_series(1, 3) AS g(n)
SELECT d.code, shift FROM depots d, unnest(ARRAY['early', 'late']) AS u(shift)
