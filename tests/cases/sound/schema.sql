-- A dealer in bicycle parts that also follows races and keeps a glossary. It loads on SQLite, DuckDB and PostgreSQL.
CREATE TABLE depots (code TEXT PRIMARY KEY, name TEXT, city TEXT, state TEXT, country TEXT, opened DATE);
INSERT INTO depots VALUES
  ('ATL', 'Peachtree', 'Atlanta', 'Georgia', 'USA', '2019-03-01'),
  ('SEA', 'Victoria', 'Seattle', 'Washington', 'USA', '2020-06-15'),
  ('MEL', 'Docklands', 'Melbourne', 'Victoria', 'Australia', '2021-01-04'),
  ('ARL', 'Ardennes', 'Arlon', 'Luxembourg', 'Belgium', '2024-03-04'),
  ('GNT', 'Canal', 'Ghent', NULL, 'Belgium', '2024-03-09');

CREATE TABLE days (day DATE PRIMARY KEY, label TEXT, holiday INTEGER);
INSERT INTO days VALUES
  ('2024-03-01', 'Fri', 0), ('2024-03-02', 'Sat', 0), ('2024-03-03', 'Sun', 1), ('2024-03-04', 'Mon', 0),
  ('2024-03-05', 'Tue', 0), ('2024-03-06', 'Wed', 0), ('2024-03-07', 'Thu', 0), ('2024-03-08', 'Fri', 1),
  ('2024-03-09', 'Sat', 0), ('2024-03-10', 'Sun', 1);

CREATE TABLE staff (
  id INTEGER PRIMARY KEY, name TEXT, surname TEXT, depot_code TEXT REFERENCES depots(code), boss_id INTEGER,
  badge TEXT, desk INTEGER, role TEXT, former_post TEXT, grade TEXT, hired DATE, salary INTEGER
);
INSERT INTO staff VALUES
  (1, 'Ines', 'Jordan', 'ATL', NULL, '001', 101, 'director', 'buyer', 'A', '2019-03-01', 9100),
  (2, 'Tomas', 'Morgan', 'ATL', 1, '002', 102, 'manager', 'courier', 'B', '2020-06-15', 6250),
  (3, 'Priya', 'Nair', 'SEA', 1, '003', 201, 'manager', 'clerk', 'A', '2021-02-01', 6250),
  (4, 'Kofi', 'Taylor', 'SEA', 3, '004', 202, 'clerk', 'intern', 'F', '2023-09-11', 3975),
  (5, 'Mei', 'Lin', 'MEL', 3, '005', 301, 'mechanic', NULL, 'C', '2024-03-04', 4100),
  (6, 'Oskar', 'Berg', NULL, 2, '006', NULL, 'clerk', 'driver', NULL, '2024-03-06', 3025);

CREATE TABLE clients (
  id INTEGER PRIMARY KEY, name TEXT, city TEXT, birthplace TEXT, state TEXT, country TEXT, email TEXT, tier TEXT,
  consent TEXT, referrer INTEGER, joined DATE, postcode TEXT
);
INSERT INTO clients VALUES
  (1, 'Florence', 'Atlanta', 'Tbilisi', 'Georgia', 'USA', 'flo@example.com', 'gold', 'Y', NULL, '2023-01-10', '30301'),
  (2, 'Austin', 'Seattle', 'Dublin', 'Washington', 'USA', 'austin@example.com', 'silver', 'N', 1, '2023-05-02', '98101'),
  (3, 'Adelaide', 'Melbourne', 'Naples', 'Victoria', 'Australia', NULL, 'gold', 'Y', 1, '2024-03-01', '3000'),
  (4, 'Noor', 'Arlon', 'Cairo', 'Luxembourg', 'Belgium', 'noor@example.org', 'bronze', 'N', 3, '2024-03-02', '6700'),
  (5, 'Ruben', 'Ghent', 'Ghent', NULL, 'Belgium', 'ruben@example.org', NULL, NULL, 4, '2024-03-05', '9000'),
  (6, 'Noor', 'Boston', 'Lima', 'Massachusetts', 'USA', 'noor@example.org', 'silver', 'Y', 99, '2024-03-07', '02108'),
  (7, 'Chad', 'Atlanta', 'Osaka', 'Georgia', 'USA', '', 'bronze', 'N', NULL, '2024-03-09', '30305'),
  (8, 'Ines', 'Perth', 'Porto', 'Western Australia', 'Australia', 'ines@example.net', 'gold', 'Y', 2, '2024-03-10', '6000');

CREATE TABLE makers (id INTEGER PRIMARY KEY, name TEXT, city TEXT, country TEXT, founded INTEGER);
INSERT INTO makers VALUES
  (1, 'Ferrox', 'Turin', 'Italy', 1933), (2, 'Kitsune', 'Osaka', 'Japan', 1921),
  (3, 'Nordkette', 'Graz', 'Austria', 1987), (4, 'Idlewheel', 'Porto', 'Portugal', 2019);

CREATE TABLE parts (
  id INTEGER PRIMARY KEY, maker_id INTEGER REFERENCES makers(id), sku TEXT, name TEXT, colour TEXT, material TEXT,
  origin TEXT, bin TEXT, price DOUBLE, stock INTEGER, flags INTEGER, size TEXT
);
INSERT INTO parts VALUES
  (1, 1, 'K 210', 'chain', 'grey', 'steel', 'Taiwan', '1 12', 24.5, 130, 1, '9'),
  (2, 1, 'K2 11', 'chain ring', 'black', 'silver', 'Taiwan', '2 3', 41, 25, 3, '10'),
  (3, 2, 'BR 7', 'brake pad', 'black', 'rubber', 'Vietnam', '10 1', 6.25, 301, 16, '11'),
  (4, 2, 'T-40', 'tube', 'red', 'latex', 'Thailand', '4 4', 8, 0, 31, '26'),
  (5, 3, 'SAD1', 'saddle', 'brown', 'leather', 'Poland', '3 21', 89.75, 12, 0, '140'),
  (6, 3, 'BE 11', 'bell', 'gold', 'bronze', 'Poland', '7 70', 12, 47, 255, NULL),
  (7, NULL, 'X 1 5', 'tooth brush', NULL, 'nylon', NULL, NULL, 3.5, 7, 8, '2');

CREATE TABLE orders (
  id INTEGER PRIMARY KEY, client_id INTEGER REFERENCES clients(id), staff_id INTEGER REFERENCES staff(id),
  approved_by DOUBLE, packer_badge TEXT, depot_code TEXT REFERENCES depots(code), status TEXT, outcome TEXT,
  ordered_on DATE REFERENCES days(day), shipped_at TIMESTAMP, total DOUBLE, note TEXT
);
INSERT INTO orders VALUES
  (1, 1, 2, 1, '004', 'ATL', 'paid', 'delivered', '2024-03-01', '2024-03-02 00:00:00', 90, 'leave at door'),
  (2, 1, 4, 3, '006', 'SEA', 'paid', 'returned', '2024-03-01', '2024-03-04 00:00:00', 25, NULL),
  (3, 2, 4, 3, '005', 'SEA', 'open', NULL, '2024-03-02', NULL, 89.75, 'cancelled'),
  (4, 3, 5, 2, '004', 'MEL', 'paid', 'delivered', '2024-03-04', '2024-03-05 00:00:00', 48.5, 'it''s a gift'),
  (5, 4, 2, NULL, NULL, 'ARL', 'approved', 'lost', '2024-03-04', '2024-03-07 00:00:00', 41, '50% off; call first'),
  (6, NULL, 6, 2, '005', 'ATL', 'paid', 'delivered', '2024-03-05', '2024-03-06 00:00:00', 12.5, 'walk-in'),
  (7, 3, 5, 1, '006', 'MEL', 'open', NULL, '2024-03-07', NULL, 0, ''),
  (8, 1, NULL, 1, '004', NULL, 'insured', 'damaged', '2024-03-07', '2024-03-09 00:00:00', 179.5, 'at :noon -- sharp'),
  (9, 5, 4, 3, '002', 'SEA', 'paid', 'delivered', '2024-03-09', '2024-03-10 00:00:00', 25, NULL);

CREATE TABLE lines (
  order_id INTEGER REFERENCES orders(id), line_no INTEGER, part_id INTEGER REFERENCES parts(id), qty INTEGER,
  charged DOUBLE, PRIMARY KEY (order_id, line_no)
);
INSERT INTO lines VALUES
  (1, 1, 1, 2, 24.5), (1, 2, 2, 1, 41), (2, 1, 3, 4, 6.25), (3, 1, 5, 1, 89.75), (4, 1, 1, 1, 24.5), (4, 2, 4, 3, 8),
  (5, 1, 2, 1, 41), (6, 1, 3, 2, 6.25), (8, 1, 5, 1, 89.75), (8, 2, 5, 1, 89.75), (9, 1, 3, 5, 5);

CREATE TABLE races (
  id INTEGER PRIMARY KEY, season INTEGER, champion TEXT, second TEXT, host TEXT, starter INTEGER,
  finished_at TIMESTAMP, seconds INTEGER, margin DOUBLE
);
INSERT INTO races VALUES
  (11, 2018, 'Belgium', 'Denmark', 'Austria', 1, '2018-09-30 16:40:01.750', 24401, 0.25),
  (12, 2019, 'Italy', 'Slovenia', 'Britain', 3, '2019-09-29 15:05:30.125', 23248, 1.5),
  (13, 2020, 'France', 'Denmark', 'Italy', 3, '2020-09-27 16:59:59.999', 23914, 24),
  (14, 2021, 'Belgium', 'Norway', 'Spain', 2, '2021-09-26 17:00:00.500', 21394, 0.004),
  (15, 2022, 'France', 'Colombia', 'Australia', NULL, '2022-09-25 00:00:07.250', 22568, 141),
  (16, 2023, 'Belgium', 'Slovenia', 'Canada', 5, '2023-08-06 18:12:45.000', 22047, NULL);

-- Case and accents tell the terms and the symbols apart.
CREATE TABLE glossary (id INTEGER PRIMARY KEY, term TEXT, symbol TEXT, meaning TEXT);
INSERT INTO glossary VALUES
  (1, 'Polish', 'mW', 'of Poland'), (2, 'polish', 'MW', 'to make shine'), (3, 'March', 'Mb', 'the third month'),
  (4, 'march', 'MB', 'to walk in step'), (5, 'résumé', 'mm', 'a summary'), (6, 'resume', 'Mm', 'to go on'),
  (7, 'rosé', 'mS', 'a wine'), (8, 'rose', 'ms', 'a flower'), (9, 'Turkey', 'Pa', 'a country'),
  (10, 'china', 'mV', 'porcelain'), (11, 'pâté', 'kB', 'a spread'), (12, 'expose', 'nm', 'to uncover'),
  (13, 'May', 'Gb', 'the fifth month');

-- A raw upload, with no keys.
CREATE TABLE imports (row_no INTEGER, client_ref TEXT, name TEXT, email TEXT, city TEXT, amount TEXT, active TEXT);
INSERT INTO imports VALUES
  (1, '1', 'Florence', 'flo@example.com', 'Atlanta', '90', 'Y'),
  (2, '2', 'Austin ', 'AUSTIN@example.com', 'Seattle', '100', 'N'),
  (3, '03', ' Adelaide', NULL, 'Melbourne ', '9', 'Y'),
  (4, '42', 'Zed  Quill', 'zed@example', 'Ghent', '12.5', 'N'),
  (4, '42', 'Zed  Quill', 'zed@example', 'Ghent', '12.5', 'N'),
  (6, NULL, '', 'n/a', 'ghent', '-3', NULL),
  (9, '5', 'Ruben', 'ruben@example.org ', 'New York', '1000', 'Y');

CREATE TABLE "Stock Count" (
  "Part Id" INTEGER, "order" INTEGER, "group" TEXT, "user" TEXT, "Counted By" TEXT, "count" INTEGER, "2024" INTEGER,
  "loss %" DOUBLE
);
INSERT INTO "Stock Count" VALUES
  (1, 3, 'drive', 'kofi', 'Kofi', 128, 500, 1.5), (2, 1, 'drive', 'mei', 'Mei', 25, 80, 0),
  (3, 2, 'user', 'kofi', 'Oskar', 290, 900, 3.75), (5, 4, 'comfort', 'group', NULL, 13, 30, NULL),
  (77, 5, NULL, 'mei', 'Mei', 1, 0, 0);
