-- Audits of data quality: stray spaces, stray codes, duplicates and orphans.
SELECT row_no FROM imports WHERE name <> trim(name)
SELECT row_no FROM imports WHERE name = 'Austin '
SELECT count(*) AS padded FROM imports WHERE name = 'Florence '
SELECT count(*) AS padded FROM clients WHERE city = ' Atlanta'
SELECT id FROM clients WHERE country IN ('USA ', ' USA')
SELECT count(*) FILTER (WHERE status = 'paid') AS clean, count(*) FILTER (WHERE status = 'paid ') AS padded FROM orders
SELECT sum(CASE WHEN tier = 'gold ' THEN 1 ELSE 0 END) AS padded FROM clients
SELECT id FROM parts WHERE name = 'brake  pad'
SELECT row_no FROM imports WHERE city = 'New  York' OR city = 'New York '
SELECT count(*) FROM staff WHERE role <> 'clerk '
SELECT code FROM depots WHERE code = 'ATL '
SELECT count(*) AS padded_keys FROM orders WHERE depot_code = ' SEA'
SELECT row_no FROM imports WHERE city IN ('Melbourne', 'Melbourne ')
SELECT row_no FROM imports WHERE name LIKE '% ' OR name LIKE ' %'
SELECT row_no FROM imports WHERE name LIKE '%  %'
SELECT '[' || email || ']' FROM imports WHERE length(email) > length(rtrim(email))
SELECT row_no FROM imports WHERE name = ''
SELECT id FROM clients WHERE email = ' '
SELECT id FROM clients WHERE email IN ('NULL', 'null', 'n/a', 'None')
SELECT count(*) FROM orders WHERE outcome = 'NULL'
SELECT row_no FROM imports WHERE email NOT LIKE '%_@_%._%'
SELECT row_no FROM imports WHERE email <> lower(email)
SELECT count(*) AS spelt_out FROM imports WHERE active = 'yes'
SELECT count(*) FILTER (WHERE consent = 'Y') AS coded, count(*) FILTER (WHERE consent = 'true') AS legacy FROM clients
SELECT id FROM clients WHERE consent IN ('1', '0', 'true', 'false')
SELECT row_no FROM imports WHERE active NOT IN ('Y', 'N') OR active IS NULL
SELECT row_no AS old_codes FROM imports WHERE active = '1' OR active = '0'
SELECT row_no AS header_rows FROM imports WHERE name = 'name' AND email = 'email'
SELECT row_no AS shifted FROM imports WHERE name = 'Atlanta'
SELECT count(*) AS shifted FROM imports WHERE city = 'flo@example.com'
SELECT row_no, count(*) FROM imports GROUP BY row_no HAVING count(*) > 1
SELECT email, count(*) FROM clients GROUP BY email HAVING count(*) >= 2
SELECT count(*) - count(DISTINCT id) AS repeats FROM clients
SELECT id, count(*) FROM clients GROUP BY id
SELECT id, count(*) AS n FROM clients GROUP BY id ORDER BY n DESC, id
SELECT id, count(*) FROM makers GROUP BY id ORDER BY count(*) DESC, id LIMIT 1
SELECT id FROM makers GROUP BY id HAVING count(*) = 1
SELECT id FROM parts GROUP BY id HAVING count(*) > 1
SELECT id FROM parts GROUP BY id HAVING 1 < count(*)
SELECT id FROM clients GROUP BY id HAVING count(*) > 2
SELECT id, count(*) FROM orders GROUP BY id HAVING count(*) <> 1
SELECT id, count(*) FROM orders GROUP BY id HAVING NOT count(*) = 1
SELECT day, count(*) AS copies FROM days GROUP BY day ORDER BY copies, day
SELECT id, name, count(*) FROM staff GROUP BY id, name HAVING count(*) < 2
SELECT count(*) AS unique_ids FROM (SELECT id FROM clients GROUP BY id HAVING count(*) = 1) u
SELECT max(n) FROM (SELECT code, count(*) AS n FROM depots GROUP BY code) t
SELECT id, count(*) FROM makers GROUP BY id HAVING count(*) BETWEEN 2 AND 10
SELECT order_id, line_no, count(*) FROM lines GROUP BY order_id, line_no ORDER BY 3 DESC, 1, 2
SELECT order_id, part_id FROM lines GROUP BY order_id, part_id HAVING count(*) > 1
SELECT id, count(email) AS has_email FROM clients GROUP BY id ORDER BY count(email), id
SELECT (SELECT count(*) FROM imports) - (SELECT count(*) FROM (SELECT DISTINCT * FROM imports) d)
SELECT c.id FROM clients c LEFT JOIN clients r ON r.id = c.referrer WHERE c.referrer IS NOT NULL AND r.id IS NULL
SELECT l.order_id FROM lines l LEFT JOIN orders o ON o.id = l.order_id WHERE o.id IS NULL
SELECT o.id FROM orders o LEFT JOIN staff s ON s.id = o.approved_by WHERE s.id IS NULL
SELECT client_ref FROM imports WHERE client_ref NOT IN (SELECT CAST(id AS TEXT) FROM clients)
SELECT id FROM orders WHERE NOT EXISTS (SELECT 1 FROM lines WHERE order_id = orders.id)
SELECT o.id FROM orders o JOIN lines l ON l.order_id = o.id GROUP BY o.id, o.total HAVING sum(l.qty * l.charged) <> o.total
SELECT id FROM orders WHERE shipped_at < ordered_on
SELECT id FROM staff WHERE boss_id = id
SELECT id FROM parts WHERE stock < 0 OR price <= 0
SELECT id FROM orders WHERE status = 'open' AND shipped_at IS NOT NULL
SELECT a.row_no + 1 AS gap FROM imports a LEFT JOIN imports b ON b.row_no = a.row_no + 1 WHERE b.row_no IS NULL
SELECT i.row_no FROM imports i JOIN clients c ON trim(i.name) = c.name WHERE i.name <> c.name
SELECT amount FROM imports ORDER BY length(amount), amount
SELECT min(postcode), max(postcode) FROM clients
SELECT postcode FROM clients WHERE postcode >= '3' AND postcode < '4'
SELECT size AS in_text_order FROM parts WHERE size IS NOT NULL ORDER BY size
-- engines: sqlite
SELECT typeof(approved_by), count(*) FROM orders GROUP BY 1
SELECT rowid FROM imports WHERE rowid NOT IN (SELECT min(rowid) FROM imports GROUP BY row_no, name)
SELECT row_no FROM imports WHERE amount GLOB '*[^0-9]*'
SELECT id FROM clients WHERE city = 'Atlanta' || char(160)
-- engines: postgres
SELECT a.row_no FROM imports a JOIN imports b ON a.row_no = b.row_no AND a.ctid < b.ctid
SELECT id FROM clients WHERE city = E'Ghent\t'
SELECT row_no FROM imports WHERE amount !~ '^\d+$'
-- engines: duckdb
SELECT row_no FROM imports WHERE TRY_CAST(email AS INTEGER) IS NULL
SELECT *, count(*) FROM imports GROUP BY ALL HAVING count(*) > 1
