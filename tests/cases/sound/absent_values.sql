-- A value that its column rightly lacks, though a neighbour or a parent table has it, or a similar one is stored.
SELECT count(*) FROM races WHERE champion = 'Denmark'
SELECT season FROM races WHERE champion = 'Slovenia' ORDER BY season
SELECT max(season) AS last_title FROM races WHERE champion = 'Norway'
SELECT season FROM races WHERE champion IN ('Denmark', 'Norway')
SELECT season FROM races WHERE host = 'Colombia'
SELECT count(*) FROM races WHERE 'Canada' = champion
SELECT season, champion FROM races WHERE second = 'Spain' AND season > 2019
SELECT EXISTS (SELECT 1 FROM races WHERE host = 'France') AS has_hosted
SELECT (SELECT count(*) FROM races WHERE champion = 'Denmark') AS gold, (SELECT count(*) FROM races WHERE second = 'Denmark') AS silver
SELECT season FROM races WHERE champion = 'Slovenia' OR second = 'Slovenia'
SELECT season FROM races WHERE second = 'Denmark' EXCEPT SELECT season FROM races WHERE host = 'Denmark'
SELECT sum(CASE WHEN champion = 'Britain' THEN 1 ELSE 0 END) FROM races
SELECT count(*) FILTER (WHERE champion = 'Colombia') AS wins, count(*) AS races FROM races
SELECT count(*) FROM races WHERE champion <> 'Norway'
SELECT season FROM races WHERE champion NOT IN ('Spain', 'Canada')
SELECT name FROM clients WHERE country = 'Georgia'
SELECT count(*) FROM depots WHERE country = 'Luxembourg'
SELECT code FROM depots WHERE city = 'Washington'
SELECT code, opened FROM depots WHERE city = 'Victoria'
SELECT coalesce(sum(o.total), 0) FROM orders o JOIN clients c ON c.id = o.client_id WHERE c.country = 'Luxembourg'
SELECT id FROM clients WHERE city = 'Florence'
SELECT count(*) FROM clients WHERE city IN ('Austin', 'Dallas', 'Houston')
SELECT email FROM clients WHERE country = 'Chad'
SELECT name FROM clients WHERE city = 'Adelaide' OR city = 'Perth'
SELECT name FROM clients WHERE city = 'Dublin'
SELECT name FROM clients WHERE birthplace = 'Boston'
SELECT tier, count(*) FROM clients WHERE city = 'Naples' GROUP BY tier
SELECT id FROM orders WHERE client_id IN (SELECT id FROM clients WHERE city = 'Tbilisi')
WITH locals AS (SELECT * FROM clients WHERE birthplace = 'Seattle') SELECT count(*) FROM locals
SELECT id FROM staff WHERE name = 'Jordan'
SELECT name FROM staff WHERE name IN ('Morgan', 'Taylor')
SELECT salary FROM staff WHERE surname = 'Tomas'
SELECT count(*) FROM staff WHERE role = 'intern'
SELECT avg(salary) FROM staff WHERE role = 'driver'
SELECT name FROM staff WHERE former_post = 'director'
SELECT d.code FROM depots d WHERE NOT EXISTS (SELECT 1 FROM staff s WHERE s.depot_code = d.code AND s.role = 'courier')
SELECT d.code, count(s.id) FROM depots d LEFT JOIN staff s ON s.depot_code = d.code AND s.role = 'buyer' GROUP BY d.code
SELECT sku FROM parts WHERE colour = 'silver'
SELECT sum(stock) FROM parts WHERE material = 'gold'
SELECT name FROM parts WHERE colour = 'bronze' AND price < 20
SELECT name FROM parts WHERE origin = 'Japan'
SELECT p.name FROM parts p JOIN makers m ON m.id = p.maker_id WHERE m.country = 'Taiwan'
SELECT p.name FROM parts p JOIN makers m ON m.id = p.maker_id WHERE p.origin = 'Italy'
SELECT id FROM orders WHERE status = 'cancelled'
SELECT count(*) FROM orders WHERE outcome = 'open'
SELECT count(*) FROM orders WHERE status = 'unpaid'
SELECT sum(total) FROM orders WHERE status = 'prepaid'
SELECT id FROM orders WHERE status IN ('unapproved', 'disapproved')
SELECT id FROM orders WHERE status = 'uninsured' AND total > 100
SELECT count(*) FROM orders WHERE status <> 'reopened'
SELECT id FROM orders WHERE outcome = 'undelivered'
SELECT id FROM orders WHERE outcome IN ('undamaged', 'delivered')
SELECT count(*) FROM clients WHERE country = 'Austria'
SELECT name FROM makers WHERE country = 'Australia'
SELECT season FROM races WHERE second = 'Slovakia'
SELECT name FROM clients WHERE state = 'South Australia'
SELECT id FROM clients WHERE name = 'Reuben'
SELECT id FROM staff WHERE role = 'assistant manager'
SELECT price FROM parts WHERE name = 'brake'
SELECT count(*) FROM orders WHERE depot_code = 'GNT'
SELECT name FROM staff WHERE depot_code IN ('ARL', 'GNT')
SELECT count(*) AS names_in_the_code_column FROM orders WHERE depot_code = 'Peachtree'
SELECT id AS miskeyed FROM staff WHERE depot_code IN ('Atlanta', 'Seattle', 'Melbourne')
SELECT count(*) FROM lines WHERE part_id = 6
SELECT name FROM parts WHERE sku = 'K2 10'
SELECT stock FROM parts WHERE sku = 'K 211'
SELECT count(*) FROM parts WHERE sku IN ('B R7', 'BE1 1')
SELECT sku FROM parts WHERE sku <> 'X 15'
SELECT name FROM parts WHERE bin = '11 2'
SELECT count(*) = 0 AS is_free FROM parts WHERE bin = '1 01'
SELECT name FROM parts WHERE bin IN ('32 1', '4 4')
SELECT name FROM parts WHERE bin NOT IN ('77 0', '2 3')
SELECT sum(l.qty) FROM lines l JOIN parts p ON p.id = l.part_id WHERE p.sku = 'K21 0'
SELECT name FROM parts WHERE sku = 'T-41'
SELECT name FROM parts WHERE sku = 'T-4'
SELECT name FROM clients WHERE postcode = '2108'
SELECT name FROM staff WHERE badge = '0001'
SELECT name FROM staff WHERE grade = 'A+'
SELECT name FROM staff WHERE grade = 'F'
SELECT count(*) FROM days WHERE label = 'Sun' AND holiday = 0
SELECT id FROM clients WHERE email = 'noor@example.com'
