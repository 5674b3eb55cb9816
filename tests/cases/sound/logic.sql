-- NULL, ranges, filters that only look impossible, and set operations.
SELECT id FROM orders WHERE outcome <> 'lost'
SELECT id FROM orders WHERE outcome IS DISTINCT FROM 'lost'
SELECT id FROM orders WHERE (outcome = 'delivered') IS NOT TRUE
SELECT id FROM orders WHERE (approved_by > 1) IS NULL
SELECT a.id, b.id FROM orders a JOIN orders b ON a.note IS NOT DISTINCT FROM b.note AND a.id < b.id
SELECT NULL = NULL, NULL IS NULL, 1 IN (2, NULL), 1 NOT IN (2, NULL)
SELECT id FROM clients WHERE tier IN ('gold', NULL)
SELECT id, id NOT IN (SELECT client_id FROM orders) AS known_not_to_have_ordered FROM clients
SELECT id FROM clients WHERE (id NOT IN (SELECT client_id FROM orders)) IS NOT FALSE
SELECT id FROM clients WHERE id NOT IN (SELECT coalesce(client_id, -1) FROM orders)
SELECT id FROM orders WHERE client_id NOT IN (SELECT id FROM clients WHERE 1 = 0)
SELECT id FROM clients WHERE email = email
SELECT id FROM clients WHERE (email IS NULL) <> (tier IS NULL)
SELECT count(*), count(email), count(nullif(email, '')) FROM clients
SELECT id FROM orders WHERE coalesce(outcome, 'pending') = 'pending'
SELECT nullif(status, 'Paid ') FROM orders
SELECT avg(margin), avg(coalesce(margin, 0)) FROM races
SELECT name || ' / ' || state FROM clients
SELECT sum(total), count(total) FROM orders WHERE id < 0
SELECT name FROM staff ORDER BY desk DESC NULLS FIRST
SELECT name FROM parts ORDER BY colour IS NULL, colour, id
SELECT c.name FROM clients c LEFT JOIN orders o ON o.client_id = c.id WHERE o.status = 'open' OR o.id IS NULL
SELECT c.name, o.id FROM clients c LEFT JOIN orders o ON o.client_id = c.id AND c.tier = 'gold'
SELECT c.name, o.id FROM clients c LEFT JOIN orders o ON FALSE
SELECT * FROM makers WHERE 1 = 0
SELECT id FROM orders WHERE 1 = 1 AND (NULL IS NULL OR status = NULL)
SELECT id FROM orders WHERE status = 'open' OR status = 'paid' AND total > 40
SELECT id FROM orders WHERE NOT (status = 'paid' AND status = 'open')
SELECT id FROM orders WHERE NOT status = 'paid' AND NOT total > 50
SELECT id FROM orders WHERE total >= 25 AND total <= 25
SELECT id FROM orders WHERE total < 20 OR total > 100
SELECT name FROM parts WHERE stock NOT BETWEEN 1 AND 100
SELECT name FROM parts WHERE 20 BETWEEN price AND stock
SELECT name FROM clients WHERE name BETWEEN 'A' AND 'G'
SELECT season FROM races WHERE 'Italy' IN (champion, second, host)
SELECT a.client_id FROM orders a JOIN orders b ON b.client_id = a.client_id WHERE a.status = 'paid' AND b.status = 'open'
SELECT id FROM clients WHERE city = birthplace
SELECT id FROM orders WHERE note LIKE '%!%%' ESCAPE '!'
SELECT id FROM parts WHERE name LIKE 'chain'
SELECT id FROM parts WHERE name = 'chain%'
SELECT id FROM parts WHERE sku LIKE '____'
SELECT client_id FROM orders WHERE status = 'paid' INTERSECT SELECT client_id FROM orders WHERE status = 'open'
SELECT city FROM makers INTERSECT SELECT city FROM depots
SELECT second FROM races EXCEPT SELECT champion FROM races
SELECT id FROM staff EXCEPT SELECT approved_by FROM orders
SELECT name FROM clients UNION ALL SELECT name FROM clients WHERE tier = 'gold'
SELECT city, country FROM depots UNION SELECT birthplace, NULL FROM clients ORDER BY 1, 2
SELECT champion FROM races UNION SELECT second FROM races EXCEPT SELECT host FROM races
SELECT country FROM makers UNION SELECT country FROM depots INTERSECT SELECT host FROM races
SELECT status, sum(total) FROM orders GROUP BY status UNION ALL SELECT 'total', sum(total) FROM orders
SELECT * FROM (SELECT name FROM parts ORDER BY price LIMIT 1) a UNION ALL SELECT * FROM (SELECT name FROM parts ORDER BY price DESC LIMIT 1) b
SELECT team, count(*) FROM (SELECT champion AS team FROM races UNION ALL SELECT second FROM races) t WHERE team = 'Denmark' GROUP BY team
SELECT season FROM races WHERE champion = 'Norway' UNION ALL SELECT -season FROM races WHERE second = 'Norway'
SELECT NULL UNION SELECT NULL
-- engines: sqlite
SELECT id FROM orders WHERE outcome IS NOT 'lost'
SELECT id FROM orders WHERE status IN ()
SELECT name FROM parts WHERE stock
SELECT day FROM days WHERE NOT holiday
SELECT day FROM days WHERE holiday = TRUE
SELECT id FROM orders WHERE note NOTNULL AND status == 'paid'
SELECT iif(margin, 'gap', 'unknown'), ifnull(starter, 'none') FROM races
-- engines: postgres
SELECT name FROM parts WHERE price BETWEEN SYMMETRIC 50 AND 10
SELECT name FROM parts WHERE stock NOT BETWEEN SYMMETRIC 100 AND 10
SELECT id FROM orders WHERE ordered_on BETWEEN SYMMETRIC '2024-03-07' AND '2024-03-02'
SELECT id FROM orders WHERE 2 BETWEEN SYMMETRIC staff_id AND approved_by
SELECT o.id FROM orders o JOIN days d ON d.day = o.shipped_at WHERE o.total BETWEEN SYMMETRIC 100 AND 20 AND d.holiday = 0
SELECT id FROM clients c WHERE c IS NOT NULL
SELECT id FROM orders WHERE num_nulls(client_id, staff_id, approved_by) = 1
SELECT id FROM orders WHERE (ordered_on, shipped_at) OVERLAPS (DATE '2024-03-03', DATE '2024-03-05')
SELECT id FROM orders WHERE (total > approved_by) IS UNKNOWN
-- engines: duckdb postgres
SELECT client_id FROM orders EXCEPT ALL SELECT id FROM clients
SELECT champion FROM races INTERSECT ALL SELECT country FROM clients
(SELECT name FROM staff ORDER BY salary DESC LIMIT 1) UNION ALL (SELECT name FROM staff ORDER BY salary LIMIT 1)
SELECT id FROM orders WHERE status = ANY (ARRAY['unpaid', 'open'])
SELECT greatest(staff_id, approved_by), least(staff_id, NULL) FROM orders
-- engines: duckdb
SELECT name, city FROM makers UNION ALL BY NAME SELECT city, code FROM depots
