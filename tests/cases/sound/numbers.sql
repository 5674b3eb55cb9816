-- Integer division, modulo, bits, odd literals and fractions of a second.
SELECT name, stock / 12 AS dozens, stock % 12 AS loose FROM parts
SELECT seconds / 3600 AS h, seconds % 3600 / 60 AS m, seconds % 60 AS s FROM races
SELECT founded / 10 * 10 AS decade, count(*) FROM makers GROUP BY 1
SELECT name, (founded - 1) / 100 + 1 AS century FROM makers
SELECT name, desk / 100 AS storey FROM staff
SELECT name, (stock + 23) / 24 AS crates_needed FROM parts
SELECT id FROM orders WHERE id % 2 = 1
SELECT id, (id - 1) / 3 AS page FROM orders
SELECT name FROM parts WHERE stock / 5 * 5 = stock
SELECT salary - salary / 1000 * 1000 FROM staff
SELECT sum(qty) / 2 AS full_pairs FROM lines
SELECT sum(qty / 2) AS pairs_within_lines FROM lines
SELECT p.name, p.stock / l.qty AS repeats_possible FROM lines l JOIN parts p ON p.id = l.part_id
SELECT avg(salary) FROM (SELECT salary, row_number() OVER (ORDER BY salary) AS r, count(*) OVER () AS n FROM staff) t WHERE r IN ((n + 1) / 2, (n + 2) / 2)
SELECT -stock / 4, -stock % 4 FROM parts
SELECT (id % 3 + 3) % 3 AS shard, count(*) FROM clients GROUP BY 1
SELECT 7 / 2, 7 % 2, 7 / 2.0
SELECT stock / nullif(flags, 0) FROM parts
SELECT name FROM parts WHERE flags & 1 = 1
SELECT flags | 4, flags >> 1, flags << 2, ~flags FROM parts
SELECT name FROM parts WHERE (flags & (flags - 1)) = 0 AND flags <> 0
SELECT season FROM races WHERE margin < 1e-2
SELECT season FROM races WHERE margin BETWEEN .1 AND 2.
SELECT salary - -100, +salary FROM staff
SELECT name FROM staff WHERE salary > 1E3 * 6
SELECT id FROM parts WHERE id = 003
SELECT id FROM orders WHERE approved_by = 1.0
SELECT name FROM staff WHERE id = '2'
SELECT name FROM parts WHERE stock > 11.5
SELECT name FROM parts WHERE price <> CAST(price AS INTEGER)
SELECT name FROM parts WHERE CAST(size AS INTEGER) > 9
SELECT total * 0 AS placeholder, total * 1 FROM orders
SELECT season FROM races WHERE finished_at > '2020-09-27 16:59:59.5' AND finished_at < '2020-09-27 17:00:00'
SELECT season FROM races WHERE finished_at = '2018-09-30 16:40:01.750'
SELECT id FROM orders WHERE shipped_at <= '2024-03-05 00:00:00'
SELECT season FROM races WHERE finished_at <= '2022-09-25'
SELECT id FROM orders WHERE ordered_on BETWEEN '2024-03-04' AND '2024-03-04'
SELECT count(*) FROM orders WHERE ordered_on = '2024-02-29'
-- engines: sqlite
SELECT season FROM races WHERE CAST(strftime('%f', finished_at) AS REAL) > 1.5
SELECT season FROM races WHERE strftime('%f', finished_at) > '00.250'
SELECT count(*) FROM races WHERE strftime('%f', finished_at) >= 0.5
SELECT season FROM races WHERE strftime('%f', finished_at) + 0 BETWEEN 1.5 AND 7.5
SELECT season FROM races WHERE strftime('%f', finished_at) = '59.999'
SELECT season, strftime('%f', finished_at) - strftime('%S', finished_at) FROM races
SELECT season FROM races WHERE strftime('%f', finished_at) * 1000 > 30100
SELECT season FROM races WHERE strftime('%H:%M', finished_at) >= '16:45'
SELECT season FROM races WHERE strftime('%Y', finished_at) = CAST(season AS TEXT)
SELECT season FROM races WHERE strftime('%Y', finished_at) = season
SELECT id FROM orders WHERE strftime('%w', ordered_on) IN ('0', '6')
SELECT (strftime('%m', hired) + 2) / 3 AS quarter, count(*) FROM staff GROUP BY 1
SELECT strftime('%s', shipped_at) / 86400 - strftime('%s', ordered_on) / 86400 FROM orders
SELECT id FROM orders WHERE julianday(shipped_at) - julianday(ordered_on) > 1.5
SELECT time(seconds, 'unixepoch') FROM races
SELECT date(ordered_on, 'start of month', '+1 month', '-1 day') FROM orders
SELECT name FROM parts WHERE flags = 0x1F
SELECT name, flags & 0x0F, (flags & 0xF0) >> 4 FROM parts
SELECT name FROM parts WHERE flags IN (0x10, 0xff)
SELECT o.id, 0x10 + s.id FROM orders o JOIN staff s ON s.id = o.approved_by
SELECT name FROM parts WHERE CAST(sku AS BLOB) = x'53414431'
SELECT hex(symbol), printf('%04x', id) FROM glossary
SELECT max(stock, 10), min(price, 20) FROM parts
SELECT stock / 0 FROM parts
-- engines: duckdb
SELECT stock // 12, stock % 12, stock / 12 FROM parts
SELECT name FROM staff WHERE salary > 6_000
SELECT season, epoch_ms(finished_at) % 1000 FROM races
SELECT season FROM races WHERE strftime(finished_at, '%g') = '750'
SELECT flags ** 2, xor(flags, 1) FROM parts
SELECT name FROM parts WHERE flags = '0x1F'::INTEGER
-- engines: postgres
SELECT name FROM parts WHERE flags = x'1F'::int
SELECT flags # 1, flags::bit(8)::text FROM parts
SELECT div(stock, 12), mod(stock, 12) FROM parts
SELECT season FROM races WHERE extract(second FROM finished_at) > 1.5
SELECT to_char(finished_at, 'SS.MS') FROM races
-- engines: duckdb postgres
SELECT season FROM races WHERE extract(milliseconds FROM finished_at) > 1500
SELECT season FROM races WHERE finished_at <> date_trunc('second', finished_at)
SELECT season, finished_at + INTERVAL '0.25 seconds' FROM races
SELECT id, (shipped_at::date - ordered_on) / 7 AS whole_weeks FROM orders
SELECT name, flags ^ 2 AS squared FROM parts
