CREATE TABLE shops (id INTEGER PRIMARY KEY, name VARCHAR(40), city VARCHAR(40), opened DATE, is_open BOOLEAN);
CREATE TABLE sales (
  id INTEGER PRIMARY KEY, shop_id INTEGER, qty INTEGER, price DECIMAL(10, 2), weight DOUBLE PRECISION,
  ordered DATE, shipped DATE, paid_at TIMESTAMP NULL, note VARCHAR(40), views BIGINT
);
INSERT INTO shops VALUES
  (1, 'Alder', 'Lyon', '2020-02-29', TRUE), (2, 'birch', 'Oslo', '2021-12-31', FALSE),
  (3, 'Cedar Co', NULL, '2023-01-31', TRUE), (4, 'Dune ', 'Malmö', NULL, NULL), (5, 'elm', 'Lyon', '2019-03-01', TRUE);
INSERT INTO sales VALUES
  (1, 1, 7, 10.00, 2.5, '2024-01-31', '2024-02-02', '2024-01-31 23:30:00', 'Gift', 10),
  (2, 1, 2, 0.18, 0.5, '2024-02-29', '2024-03-31', '2024-03-01 00:00:00', 'late gift', 25),
  (3, 2, 7, 2.50, 3.5, '2023-12-31', '2024-01-01', '2024-01-01 00:15:45', NULL, 7),
  (4, 2, NULL, 19.99, -1.5, '2024-03-31', NULL, NULL, 'a_b', NULL),
  (5, 3, 5, NULL, 0.125, '2023-01-01', '2023-01-20', '2023-01-01 12:00:00', '50% off', 4),
  (6, NULL, -3, 7.75, NULL, NULL, '2024-05-05', '2024-05-05 08:05:09', 'Return', 1),
  (7, 3, 0, 10.00, 10.7, '2024-12-30', '2025-01-06', '2024-12-30 17:59:59', NULL, 2),
  (8, 9, 5, 4.45, 6, '2024-03-01', '2024-03-01', '2024-03-31 06:00:00', 'x,y', 8);
