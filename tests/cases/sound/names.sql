-- Quoted names, names that look like keywords or values, and text that looks like SQL.
SELECT "Part Id", "count" FROM "Stock Count"
SELECT "group", sum("count") FROM "Stock Count" GROUP BY "group"
SELECT "user" FROM "Stock Count" ORDER BY "order"
SELECT "2024", 2024 FROM "Stock Count"
SELECT sum("2024") - sum("count") FROM "Stock Count" WHERE "loss %" > 0
SELECT "Part Id" FROM "Stock Count" WHERE "group" = 'user'
SELECT "Part Id" FROM "Stock Count" WHERE "user" = 'group'
SELECT "Part Id" FROM "Stock Count" WHERE "user" = lower("Counted By")
SELECT "Part Id" FROM "Stock Count" WHERE "user" = "group"
SELECT count(*) FROM "Stock Count" WHERE "user" = 'oskar'
SELECT count("count"), count(*), 'count' FROM "Stock Count"
SELECT p.name, p.stock - s."count" FROM parts p JOIN "Stock Count" s ON s."Part Id" = p.id
SELECT "Part Id" FROM "Stock Count" EXCEPT SELECT id FROM parts
SELECT s.surname FROM "Stock Count" JOIN staff s ON s.name = "Stock Count"."Counted By"
SELECT name AS "select", price AS "from" FROM parts ORDER BY "from"
SELECT name AS "Name, as ""printed""" FROM makers
SELECT price AS "price * 2", price * 2 AS "price2" FROM parts
SELECT "o"."id" FROM "orders" AS "o" WHERE "o"."status" = 'open'
SELECT id FROM (SELECT id, status, outcome AS "paid" FROM orders) t WHERE status <> "paid"
SELECT "a.b".name FROM makers AS "a.b"
SELECT name AS "größe", stock AS "在庫" FROM parts
SELECT name city FROM makers
SELECT name, name, id AS name FROM makers
SELECT NAME FROM MAKERS WHERE Founded > 1950
SELECT 'name', name FROM makers
SELECT day, label AS month, second FROM days, races WHERE season = 2020 AND holiday = 1
SELECT id FROM orders WHERE note = 'it''s a gift'
SELECT id FROM orders WHERE note = '50% off; call first'
SELECT id FROM orders WHERE note = 'at :noon -- sharp'
SELECT id FROM orders WHERE note <> 'DROP TABLE orders'
SELECT '“' || name || '”', 'it’s' FROM makers
SELECT ':)' AS mood, '(' || city AS opening FROM makers
SELECT 'C:\parts\' || sku FROM parts
SELECT 'SELECT TOP 1 * FROM ' || name || ' WHERE x = ?' FROM makers
SELECT name /* , city FROM depots */ FROM makers
SELECT ((name)) FROM makers WHERE (((founded) > (1930)))
SELECT m.name, p.name FROM (makers m JOIN parts p ON p.maker_id = m.id)
SELECT c.name, l.qty FROM clients c LEFT JOIN (orders o JOIN lines l ON l.order_id = o.id) ON o.client_id = c.id
SELECT ALL country FROM depots
-- engines: sqlite
SELECT [Part Id], `loss %` FROM [Stock Count]
SELECT user FROM "Stock Count" WHERE count > 20
SELECT name AS 'maker' FROM main.makers
SELECT name FROM makers NOT INDEXED WHERE _rowid_ = 2
-- engines: postgres
SELECT "user", user = current_user AS is_the_account FROM "Stock Count"
SELECT count(*) FROM "Stock Count" WHERE "user" <> user
SELECT $$it's$$ || name FROM ONLY public.makers
SELECT id FROM glossary WHERE term = U&'ros\00E9'
SELECT (m).name, row_to_json(m) ->> 'city' FROM makers m
SELECT id AS "ID", founded AS id FROM makers ORDER BY "ID" DESC
-- engines: duckdb
SELECT * EXCLUDE (city) REPLACE (upper(name) AS name) FROM makers
FROM makers SELECT name WHERE founded < 1950
SELECT max(COLUMNS('price|stock')) FROM parts
SELECT name.upper(), sku[1:2] FROM parts
SELECT list_transform([1, 2], lambda n: n * stock) FROM parts
SELECT s.town FROM (SELECT {'town': city} AS s FROM makers)
SELECT name, city, FROM makers
