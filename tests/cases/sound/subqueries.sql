-- Scalar, correlated, recursive and lateral subqueries.
SELECT name FROM staff WHERE id = (SELECT boss_id FROM staff WHERE name = 'Kofi')
SELECT name FROM staff WHERE salary = (SELECT DISTINCT salary FROM staff WHERE role = 'manager')
SELECT id FROM orders WHERE client_id = (SELECT id FROM clients WHERE name = 'Nobody')
SELECT id FROM orders WHERE client_id <> (SELECT id FROM clients WHERE name = 'Nobody')
SELECT id FROM orders WHERE client_id = (SELECT id FROM clients ORDER BY joined LIMIT 1)
SELECT name FROM parts WHERE price = (SELECT price FROM parts ORDER BY price DESC LIMIT 1 OFFSET 1)
SELECT name FROM clients WHERE id = (SELECT client_id FROM orders GROUP BY client_id HAVING count(*) = 3)
SELECT name FROM parts WHERE price = (SELECT DISTINCT max(price) OVER () FROM parts)
SELECT id FROM orders o WHERE depot_code = (SELECT depot_code FROM staff WHERE id = o.staff_id)
SELECT id FROM orders WHERE depot_code <> (SELECT s.depot_code FROM staff s WHERE s.id = staff_id)
SELECT order_id FROM lines WHERE charged <> (SELECT price FROM parts WHERE id = part_id)
SELECT name FROM staff e WHERE depot_code = (SELECT depot_code FROM staff WHERE id = e.boss_id)
SELECT name FROM parts p WHERE price = (SELECT max(price) FROM parts WHERE maker_id = p.maker_id)
SELECT name, (SELECT name FROM makers WHERE id = maker_id) FROM parts
SELECT id, (SELECT name FROM staff WHERE id = approved_by) FROM orders
SELECT code FROM depots WHERE EXISTS (SELECT 1 FROM orders WHERE depot_code = code)
SELECT name FROM clients WHERE EXISTS (SELECT 1 FROM orders WHERE ordered_on = joined)
SELECT name FROM clients WHERE EXISTS (SELECT 1 FROM orders WHERE client_id = clients.id AND tier = 'gold')
SELECT name, (SELECT count(*) FROM makers WHERE founded < 2000 AND country <> origin) FROM parts
SELECT name, (SELECT salary * 12) AS yearly FROM staff
SELECT name, (SELECT max(price - charged) FROM lines WHERE part_id = id) FROM parts
SELECT name, (SELECT count(*) FROM staff b WHERE b.salary > a.salary) + 1 AS place FROM staff a
SELECT day, (SELECT sum(total) FROM orders WHERE ordered_on <= day) FROM days
SELECT name FROM clients c WHERE c.city IN (SELECT c.birthplace UNION SELECT city FROM depots WHERE country = 'USA')
SELECT name FROM clients WHERE id IN (SELECT referrer FROM clients)
SELECT name FROM staff WHERE id IN (SELECT approved_by FROM orders)
SELECT name FROM makers WHERE EXISTS (SELECT 1 FROM parts WHERE stock = 0)
SELECT name FROM makers m WHERE NOT EXISTS (SELECT 1 FROM parts p WHERE p.maker_id = m.id AND NOT EXISTS (SELECT 1 FROM lines l WHERE l.part_id = p.id))
SELECT id FROM orders WHERE (client_id, ordered_on) IN (SELECT client_id, max(ordered_on) FROM orders GROUP BY client_id)
SELECT order_id FROM lines WHERE (order_id, line_no) > (4, 1)
SELECT name FROM parts WHERE 2 <= (SELECT count(*) FROM lines WHERE part_id = parts.id)
SELECT name FROM clients ORDER BY (SELECT count(*) FROM orders WHERE client_id = clients.id) DESC, id
SELECT depot_code FROM orders o GROUP BY depot_code HAVING count(*) > (SELECT count(*) FROM staff s WHERE s.depot_code = o.depot_code)
SELECT (SELECT max(total) FROM orders) - (SELECT max(price) FROM parts)
SELECT name FROM parts WHERE price BETWEEN (SELECT min(charged) FROM lines) AND (SELECT avg(charged) FROM lines)
SELECT id FROM orders WHERE total > (SELECT avg(total) FROM orders) AND status = 'paid'
WITH parts AS (SELECT id, name FROM makers) SELECT name FROM parts
WITH orders AS (SELECT 'Paid' AS status, 1 AS id) SELECT id FROM orders WHERE status = 'Paid'
WITH c AS (SELECT birthplace AS city, name FROM clients) SELECT name FROM c WHERE city = 'Dublin'
SELECT id FROM (SELECT id, upper(status) AS status FROM orders) orders WHERE status = 'PAID'
SELECT name FROM (SELECT name, lower(city) AS city FROM clients) t WHERE city = 'atlanta'
WITH t(champion, second) AS (SELECT second, champion FROM races) SELECT count(*) FROM t WHERE champion = 'Denmark'
SELECT clients.name FROM staff AS clients JOIN orders AS staff ON staff.staff_id = clients.id
WITH unused AS (SELECT * FROM makers, parts) SELECT count(*) FROM days
WITH RECURSIVE chain(id, depth) AS (SELECT id, 0 FROM staff WHERE boss_id IS NULL UNION ALL SELECT s.id, depth + 1 FROM staff s, chain WHERE s.boss_id = chain.id) SELECT * FROM chain
WITH RECURSIVE up AS (SELECT id, referrer FROM clients WHERE id = 5 UNION SELECT c.id, c.referrer FROM clients c JOIN up ON up.referrer = c.id) SELECT id FROM up
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 9) SELECT i FROM n WHERE i NOT IN (SELECT row_no FROM imports)
WITH RECURSIVE path(id, trail) AS (SELECT id, name FROM staff WHERE id = 1 UNION ALL SELECT s.id, trail || ' > ' || s.name FROM path p JOIN staff s ON s.boss_id = p.id) SELECT trail FROM path
WITH RECURSIVE units(order_id, remaining) AS (SELECT order_id, qty FROM lines UNION ALL SELECT order_id, remaining - 1 FROM units WHERE remaining > 1) SELECT order_id, count(*) FROM units GROUP BY order_id
WITH RECURSIVE fib(a, b) AS (VALUES (0, 1) UNION ALL SELECT b, a + b FROM fib WHERE b < 50) SELECT a FROM fib
WITH RECURSIVE under(top, id) AS (SELECT id, id FROM staff UNION ALL SELECT top, s.id FROM under u JOIN staff s ON s.boss_id = u.id) SELECT top, sum(salary) FROM under JOIN staff USING (id) GROUP BY top
WITH RECURSIVE seasons(y) AS (SELECT 2016 UNION ALL SELECT y + 1 FROM seasons WHERE y < 2024) SELECT y, champion FROM seasons LEFT JOIN races ON season = y
WITH big AS MATERIALIZED (SELECT * FROM orders WHERE total > 40) SELECT count(*) FROM big a, big b
-- engines: sqlite
SELECT name FROM staff WHERE salary = (SELECT salary FROM staff WHERE role = 'manager')
SELECT name FROM clients WHERE id = (SELECT client_id FROM orders ORDER BY total DESC)
WITH RECURSIVE bits(n, s) AS (SELECT 37, '' UNION ALL SELECT n / 2, (n % 2) || s FROM bits WHERE n > 0) SELECT s FROM bits WHERE n = 0
SELECT p.name, j.value FROM parts p, json_each('[1, 2]') j
WITH d(x) AS (SELECT 1) SELECT name FROM makers WHERE id IN d
-- engines: duckdb postgres
SELECT c.name, x.total FROM clients c, LATERAL (SELECT total FROM orders WHERE client_id = c.id ORDER BY total DESC LIMIT 1) x
SELECT m.name, x.name FROM makers m LEFT JOIN LATERAL (SELECT name FROM parts WHERE maker_id = m.id ORDER BY price LIMIT 1) x ON TRUE
SELECT name, worth FROM parts, LATERAL (SELECT price * stock AS worth) w WHERE worth > 500
SELECT season, place, team FROM races CROSS JOIN LATERAL (VALUES (1, champion), (2, second)) v(place, team)
SELECT s.name, a.n FROM staff s, LATERAL (SELECT count(*) AS n FROM orders WHERE approved_by = s.id) a
SELECT d.code, s.name, x.n FROM depots d, staff s, LATERAL (SELECT count(*) AS n FROM orders o WHERE o.depot_code = d.code AND o.staff_id = s.id) x
SELECT name FROM parts WHERE price > ALL (SELECT charged FROM lines WHERE qty > 1)
SELECT name FROM staff WHERE id = ANY (SELECT boss_id FROM staff)
SELECT name FROM staff WHERE salary <> ALL (SELECT salary FROM staff WHERE role = 'manager')
SELECT name FROM staff WHERE grade <> SOME (SELECT grade FROM staff WHERE depot_code = 'ATL')
SELECT name, ARRAY(SELECT id FROM orders WHERE client_id = clients.id ORDER BY id) FROM clients
SELECT second FROM races AS r(id, season, second, champion) WHERE champion = 'Norway'
