CREATE TABLE countries (code TEXT PRIMARY KEY, name TEXT, continent TEXT, region TEXT);
CREATE TABLE customers (
  id INTEGER PRIMARY KEY, name TEXT, country_code TEXT REFERENCES countries(code), is_active TEXT, shoe_size TEXT,
  first_contact TEXT, last_contact TEXT
);
CREATE TABLE products (id INTEGER PRIMARY KEY, title TEXT, unit_price INTEGER, "group" TEXT, "Net Weight (kg)" DOUBLE);
CREATE TABLE orders (
  id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers(id), city TEXT, total DOUBLE, note TEXT,
  placed_at TIMESTAMP, approver INTEGER
);
CREATE TABLE items (order_id INTEGER REFERENCES orders(id), product_id INTEGER REFERENCES products(id), quantity INTEGER);
CREATE TABLE reviews (review_id INTEGER PRIMARY KEY, product_id INTEGER, stars INTEGER);
CREATE TABLE routes (origin TEXT REFERENCES countries(code), destination TEXT REFERENCES countries(code), km INTEGER);
INSERT INTO countries VALUES
  ('FR', 'France', 'Europe', 'West'), ('NO', 'Norway', 'Europe', 'Nordics'), ('BR', 'Brazil', 'America', 'South');
INSERT INTO customers VALUES
  (1, 'Acme Trading Ltd', 'FR', 'Y', '9', 'Ann', 'Bob'), (2, 'O''Brien', 'NO', 'N', '10', 'Cy', 'Di'),
  (3, 'Crème Co', 'FR', 'Y', '11', 'Ed', 'Flo');
INSERT INTO products VALUES (7, 'Lamp', 25, 'home', 1.5), (8, 'Desk', 110, 'office', 20);
INSERT INTO orders VALUES
  (11, 1, 'Lyon', 10, 'Paris', '2024-01-31 14:00:00', 2), (12, 1, 'Lyon', 20, NULL, '2024-01-05 09:00:00', 2),
  (13, 2, 'São Paulo', 5.5, NULL, '2023-06-01 10:00:00', 1), (14, NULL, 'Oslo', 7, NULL, '2024-03-01 10:00:00', 1);
INSERT INTO items VALUES (11, 7, 1), (11, 8, 2), (12, 7, 3), (13, 7, 1);
INSERT INTO reviews VALUES (1, 7, 5), (2, 7, 3), (3, 8, 1);
INSERT INTO routes VALUES ('FR', 'NO', 1300), ('NO', 'BR', 9000);
