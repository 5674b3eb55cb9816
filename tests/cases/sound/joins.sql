-- Joins on other columns than the declared key, on differing types, or with no match.
SELECT o.id, s.name AS approver FROM orders o JOIN staff s ON s.id = o.approved_by
SELECT s.surname, sum(o.total) AS approved FROM staff s JOIN orders o ON o.approved_by = s.id GROUP BY s.surname
SELECT count(*) FROM orders, staff WHERE orders.approved_by = staff.id AND staff.role = 'director'
SELECT o.id, seller.name, approver.name FROM orders o JOIN staff seller ON seller.id = o.staff_id JOIN staff approver ON approver.id = o.approved_by
SELECT s.name, count(o.id) AS approvals FROM staff s LEFT JOIN orders o ON o.approved_by = s.id GROUP BY s.name
SELECT name FROM staff WHERE EXISTS (SELECT 1 FROM orders o JOIN staff a ON a.id = o.approved_by WHERE o.staff_id = staff.id AND a.grade = 'B')
WITH signed AS (SELECT s.depot_code, o.total FROM orders o INNER JOIN staff s ON (o.approved_by = s.id)) SELECT depot_code, max(total) FROM signed GROUP BY 1
SELECT o.id, s.name AS packer FROM orders o JOIN staff s ON s.badge = o.packer_badge
SELECT o.id, s.name FROM orders o JOIN staff s ON s.id = CAST(o.packer_badge AS INTEGER)
SELECT o.id FROM orders o JOIN staff s ON s.boss_id = o.approved_by AND s.id = o.staff_id
SELECT o.id, s.name AS reports_to_seller FROM orders o JOIN staff s ON s.boss_id = o.staff_id
SELECT o.id, s.name AS colleague FROM orders o JOIN staff s ON s.depot_code = o.depot_code
SELECT d.label, count(*) AS shipped FROM orders o JOIN days d ON d.day = o.shipped_at GROUP BY d.label
SELECT o.id FROM days d JOIN orders o ON o.shipped_at = d.day WHERE d.holiday = 1
SELECT o.id, a.label AS placed, b.label AS shipped FROM orders o JOIN days a ON a.day = o.ordered_on JOIN days b ON b.day = o.shipped_at
SELECT d.day, sum(o.total) FROM orders o JOIN days d ON d.day = date(o.shipped_at) GROUP BY d.day
SELECT c.name, d.label FROM clients c JOIN days d ON d.day = c.joined
SELECT s.name, o.id FROM staff s JOIN orders o ON o.ordered_on = s.hired
SELECT c.name, o.id FROM clients c JOIN orders o ON o.ordered_on = c.joined
SELECT d.name, s.name FROM depots d JOIN staff s ON s.hired = d.opened
SELECT count(*) AS shipped_on_an_opening_day FROM orders o JOIN depots d ON d.opened = o.shipped_at
SELECT count(*) AS local_makers FROM makers m JOIN depots d ON d.city = m.city
SELECT c.name, m.name FROM clients c JOIN makers m ON m.country = c.country
SELECT c.name, m.name FROM clients c JOIN makers m ON m.city = c.birthplace
SELECT p.name, m.name FROM parts p JOIN makers m ON m.country = p.origin
SELECT count(*) AS namesakes FROM parts JOIN makers ON parts.name = makers.name
SELECT s.name FROM staff s JOIN depots d ON d.name = s.surname
SELECT c.name, d.code FROM clients c JOIN depots d ON d.city = c.city
SELECT c.name, d.code FROM clients c JOIN depots d ON d.city = c.name
SELECT c.id, s.id FROM clients c JOIN staff s ON s.name = c.name
SELECT count(*) FROM clients c JOIN staff s ON s.surname = c.name
SELECT r.season, s.name FROM races r JOIN staff s ON s.id = r.starter
SELECT r.season, m.name FROM races r JOIN makers m ON m.country = r.host
SELECT r.season, m.name FROM races r JOIN makers m ON m.founded = r.season
SELECT r.season, d.name FROM races r JOIN depots d ON d.country = r.second
SELECT p.sku FROM parts p JOIN races r ON r.champion = p.origin
SELECT c.name, r.name AS referred_by FROM clients c JOIN clients r ON r.id = c.referrer
SELECT c.name AS referred, sum(o.total) AS referrer_spend FROM clients c JOIN orders o ON o.client_id = c.referrer GROUP BY c.id, c.name
SELECT a.id, b.id FROM orders a JOIN orders b ON b.id = a.id + 1 WHERE b.total > a.total
SELECT a.id, b.id FROM orders a JOIN orders b ON a.total = b.total AND a.id < b.id
SELECT o.id, p.name FROM orders o JOIN parts p ON p.price = o.total
SELECT l.order_id, p.name AS same_price FROM lines l JOIN parts p ON p.price = l.charged
SELECT l.order_id, p.name FROM lines l JOIN parts p ON p.stock = l.qty
SELECT o.id, l.order_id FROM orders o JOIN lines l ON l.charged = o.total
SELECT o.id, count(*) AS affordable FROM orders o JOIN parts p ON p.price <= o.total GROUP BY o.id
SELECT o.id, d.day FROM orders o JOIN days d ON d.day BETWEEN o.ordered_on AND o.shipped_at
SELECT o.id, d.code AS elsewhere FROM orders o JOIN depots d ON d.code <> o.depot_code
SELECT o.id, s.name FROM orders o JOIN staff s ON s.id = o.staff_id OR s.id = o.approved_by
SELECT o.id, s.name FROM orders o JOIN staff s ON s.id IN (o.staff_id, o.approved_by)
SELECT o.id, s.name FROM orders o JOIN staff s ON s.id = coalesce(o.staff_id, o.approved_by)
SELECT i.row_no, c.name FROM imports i JOIN clients c ON CAST(c.id AS TEXT) = i.client_ref
SELECT i.row_no, c.id FROM imports i JOIN clients c USING (email)
SELECT name, city FROM imports NATURAL JOIN clients
SELECT count(*) FROM makers JOIN depots USING (country)
SELECT a.name, b.name FROM parts a JOIN parts b ON b.name LIKE a.name || ' %'
SELECT o.id, d.city FROM orders o JOIN staff s ON s.id = o.staff_id JOIN depots d ON d.code = s.depot_code
SELECT o.id, d.code AS home_depot FROM orders o JOIN clients c ON c.id = o.client_id JOIN depots d ON d.state = c.state
SELECT d.country, m.country FROM depots d FULL JOIN makers m ON m.country = d.country
SELECT s.name, o.id FROM orders o RIGHT JOIN staff s ON s.id = o.approved_by AND o.total > 50
SELECT count(*) AS self_approved FROM orders o JOIN staff s ON s.id = o.approved_by WHERE o.staff_id = o.approved_by
SELECT count(*) AS shipped_on_joining FROM clients c JOIN orders o ON o.shipped_at = c.joined
SELECT count(*) AS clashing_ids FROM clients c JOIN staff s ON s.id = c.id
SELECT o.id FROM orders o JOIN depots d ON d.code = o.note
SELECT g.term FROM glossary g JOIN parts p ON p.name = g.term
-- engines: sqlite
SELECT o.id, s.name FROM orders o JOIN staff s ON s.id = o.packer_badge
SELECT i.row_no, c.name FROM imports i JOIN clients c ON c.id = i.client_ref
SELECT s.name, o.id FROM staff s JOIN orders o ON o.approved_by = s.rowid
-- engines: duckdb
SELECT o.id, d.day FROM orders o ASOF JOIN days d ON o.shipped_at >= d.day
SELECT name FROM staff s SEMI JOIN orders o ON o.approved_by = s.id
SELECT name FROM staff s ANTI JOIN orders o ON o.approved_by = s.id
-- engines: duckdb postgres
SELECT d.label, o.id FROM orders o JOIN days d ON d.day = o.shipped_at::date - 1
SELECT s.name, o.id FROM staff s JOIN orders o ON o.approved_by::int = s.id
