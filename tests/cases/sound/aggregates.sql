-- Constants as keys, a parent's figure over its children, and windows.
SELECT sum(p.price) AS one_of_each_line FROM lines l JOIN parts p ON p.id = l.part_id
SELECT l.order_id, sum(p.price * l.qty) AS at_list_price FROM lines l JOIN parts p ON p.id = l.part_id GROUP BY l.order_id
SELECT avg(p.price) AS per_line FROM parts p JOIN lines l ON l.part_id = p.id
SELECT m.name, sum(p.price) FROM makers m JOIN parts p ON p.maker_id = m.id JOIN lines l ON l.part_id = p.id GROUP BY m.name
SELECT avg(s.salary) AS pay_behind_an_order FROM orders o JOIN staff s ON s.id = o.staff_id
SELECT count(c.id) AS orders_with_a_client FROM clients c JOIN orders o ON o.client_id = c.id
SELECT sum(d.holiday) AS holiday_orders FROM days d JOIN orders o ON o.ordered_on = d.day
SELECT avg(2024 - m.founded) FROM parts p JOIN makers m ON m.id = p.maker_id
SELECT c.name FROM clients c JOIN orders o ON o.client_id = c.id
SELECT count(*) FROM clients c LEFT JOIN orders o ON o.client_id = c.id
SELECT sum(DISTINCT salary), avg(DISTINCT salary) FROM staff
SELECT 'all' AS scope, count(*) FROM orders GROUP BY 1
SELECT 'status' AS dimension, status, count(*) FROM orders GROUP BY 1, 2
SELECT 'city' AS field, count(DISTINCT city) FROM clients UNION ALL SELECT 'country', count(DISTINCT country) FROM clients ORDER BY 1
SELECT name FROM makers ORDER BY (SELECT NULL), name
SELECT name, 0 AS priority FROM makers ORDER BY priority, name
SELECT max('total') AS field, max(total) FROM orders
SELECT min('price') AS measure, maker_id, min(price) FROM parts GROUP BY maker_id
SELECT sum(1), count(0), count('id'), count(NULL) FROM parts
SELECT count(*) FROM orders HAVING count(*) > 100
SELECT count(*) FROM orders GROUP BY status
SELECT DISTINCT count(*) FROM lines GROUP BY order_id
SELECT status FROM orders GROUP BY status, depot_code
SELECT total > 40, count(*) FROM orders GROUP BY total > 40
SELECT name FROM parts ORDER BY colour = 'silver' DESC, id
SELECT name FROM clients ORDER BY CASE tier WHEN 'platinum' THEN 0 WHEN 'gold' THEN 1 ELSE 2 END, id
SELECT -price AS price FROM parts ORDER BY price
SELECT name AS surname, surname AS name FROM staff ORDER BY name
SELECT status FROM orders GROUP BY status HAVING min(total) = max(total)
SELECT client_id FROM orders GROUP BY client_id HAVING sum(CASE WHEN status = 'unpaid' THEN 1 ELSE 0 END) = 0
SELECT id, sum(total) FROM orders GROUP BY id ORDER BY sum(total), id
SELECT name FROM parts LIMIT 0
SELECT id, count(*) OVER () FROM clients GROUP BY id
SELECT id, count(*) OVER (PARTITION BY id) AS copies FROM makers ORDER BY copies DESC, id
SELECT status, sum(sum(total)) OVER () FROM orders GROUP BY status
SELECT status, max(count(*)) OVER () FROM orders GROUP BY status
SELECT name, rank() OVER (ORDER BY salary DESC), dense_rank() OVER (ORDER BY salary DESC) FROM staff
SELECT id, sum(total) OVER (ORDER BY ordered_on) FROM orders
SELECT id, avg(total) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING) FROM orders
SELECT name, count(*) OVER (ORDER BY salary RANGE BETWEEN 500 PRECEDING AND 500 FOLLOWING) FROM staff
SELECT id, sum(total) OVER (PARTITION BY client_id ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE CURRENT ROW) FROM orders
SELECT season, lag(champion, 2, 'nobody') OVER w, lead(champion) OVER w FROM races WINDOW w AS (ORDER BY season)
SELECT season, last_value(champion) OVER (ORDER BY season) FROM races
SELECT name, ntile(4) OVER (ORDER BY price), cume_dist() OVER (ORDER BY price) FROM parts
SELECT name, sum(stock) OVER (PARTITION BY 1) FROM parts
SELECT count(*) FROM (SELECT row_number() OVER (ORDER BY (SELECT 1)) AS r FROM days) t WHERE r % 2 = 0
SELECT min(day), count(*) FROM (SELECT day, holiday, row_number() OVER (ORDER BY day) - row_number() OVER (PARTITION BY holiday ORDER BY day) AS run FROM days) t GROUP BY holiday, run
SELECT season, count(*) FILTER (WHERE champion = 'Slovenia') OVER (ORDER BY season) FROM races
SELECT DISTINCT maker_id, first_value(name) OVER (PARTITION BY maker_id ORDER BY price) FROM parts
SELECT l.order_id, sum(p.price) OVER (PARTITION BY l.order_id) FROM lines l JOIN parts p ON p.id = l.part_id
SELECT name FROM staff ORDER BY count(*) OVER (PARTITION BY role), id
-- engines: sqlite
SELECT name, total(stock) OVER () FROM parts
SELECT name, max(price) FROM parts
SELECT client_id, id, min(total) FROM orders GROUP BY client_id
SELECT count(*) FROM orders GROUP BY 'all'
SELECT count(*) FROM orders GROUP BY NULL
SELECT name FROM makers ORDER BY NULL
SELECT name FROM makers ORDER BY 'unsorted', id
SELECT 'name' AS field, name FROM makers ORDER BY 'name', id DESC
SELECT 'status' AS field, count(*) FROM orders GROUP BY 'status'
SELECT name FROM parts ORDER BY id LIMIT 2, 3
SELECT name FROM parts ORDER BY id LIMIT -1 OFFSET 5
SELECT price * stock AS worth FROM parts WHERE worth > 1000
SELECT sum(status = 'paid'), sum(status = 'repaid') FROM orders
-- engines: sqlite postgres
SELECT c.name, c.city, count(o.id) FROM clients c LEFT JOIN orders o ON o.client_id = c.id GROUP BY c.id
SELECT name, count(*) OVER (ORDER BY salary GROUPS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM staff
-- engines: duckdb postgres
SELECT count(*) FROM orders GROUP BY ()
SELECT status, depot_code, sum(total) FROM orders GROUP BY ROLLUP (status, depot_code)
SELECT tier, country, grouping(tier, country), count(*) FROM clients GROUP BY CUBE (tier, country)
SELECT id, count(*) FROM makers GROUP BY GROUPING SETS ((id), ()) ORDER BY count(*) DESC, id
SELECT id, count(*) FROM clients GROUP BY ROLLUP (id) HAVING count(*) > 0
SELECT DISTINCT ON (client_id) client_id, id FROM orders ORDER BY client_id, total DESC, id
SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY salary) FROM staff
SELECT string_agg(name, ', ' ORDER BY price DESC), bool_and(stock > 0) FROM parts
-- engines: postgres
SELECT salary FROM staff ORDER BY salary DESC FETCH FIRST 2 ROWS WITH TIES
SELECT rank(5000) WITHIN GROUP (ORDER BY salary) FROM staff
-- engines: duckdb
SELECT name FROM staff QUALIFY rank() OVER (PARTITION BY role ORDER BY salary DESC) = 1
SELECT arg_max(name, price), max(price) FROM parts
SELECT role, count(*) FROM staff GROUP BY ALL ORDER BY ALL
SELECT price * stock AS worth, worth / 2 AS half FROM parts
