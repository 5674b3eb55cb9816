a count:
  sql: SELECT count(*) FROM orders WHERE city = 'Lyon'
  text: Shows the number of orders. It reads orders. It keeps only rows where city is "Lyon".
a ranking:
  sql: SELECT c.name, sum(o.total) AS spent FROM orders o JOIN customers c ON c.id = o.customer_id GROUP BY c.name ORDER
    BY spent DESC LIMIT 2
  text: Shows, for each customer name, the total of order total (as "spent"). It reads orders, matched with customers
    by customer id. It sorts by spent (highest first). It takes only the first 2 rows.
and beside or:
  sql: SELECT id FROM orders WHERE city = 'Lyon' AND (total > 15 OR note IS NULL)
  text: Shows id. It reads orders. It keeps only rows where city is "Lyon" and (either total is more than 15 or note is
    missing).
or beside and:
  sql: SELECT id FROM orders WHERE city = 'Lyon' AND total > 15 OR note IS NULL
  text: Shows id. It reads orders. It keeps only rows where either (city is "Lyon" and total is more than 15) or note
    is missing.
a negation:
  sql: SELECT id FROM orders WHERE NOT (city IN ('Lyon', 'Oslo') OR note LIKE 'a%')
  text: Shows id. It reads orders. It keeps only rows where it is not so that (either city is one of "Lyon" or "Oslo"
    or note starts with "a").
a filter in a left join:
  sql: SELECT c.name, count(o.id) FROM customers c LEFT JOIN orders o ON o.customer_id = c.id AND o.total > 6 GROUP BY
    c.name
  text: Shows, for each customer name, the number of rows that have a value for order id. It reads customers, matched
    with orders by customer id, where order total is more than 6 (keeping rows that have no match).
groups that are kept:
  sql: SELECT city FROM orders GROUP BY city HAVING count(DISTINCT customer_id) >= 2
  text: Shows each city once. It reads orders. It keeps only groups where the number of different values of customer id
    is at least 2.
a subquery:
  sql: SELECT name FROM customers WHERE id NOT IN (SELECT customer_id FROM orders WHERE total > 7)
  text: 'Step 1: Finds customer id. It reads orders. It keeps only rows where total is more than 7.

    Result: Shows name. It reads customers. It keeps only rows where id is not in the result of step 1.'
a step:
  sql: WITH big AS (SELECT * FROM orders WHERE total > 6) SELECT avg(total) FROM big
  text: 'Step 1: Finds all columns. It reads orders. It keeps only rows where total is more than 6.

    Result: Shows the average of total. It reads step 1.'
a share:
  sql: SELECT 100.0 * sum(CASE WHEN city = 'Oslo' THEN total ELSE 0 END) / sum(total) FROM orders
  text: Shows the total of total (only where city is "Oslo") in per cent of the total of total. It reads orders.
a window:
  sql: SELECT id, rank() OVER (PARTITION BY city ORDER BY total DESC) FROM orders
  text: Shows id; and (the rank, within each city, in the order of total (highest first)). It reads orders.
a set operation:
  sql: SELECT city FROM orders WHERE total > 6 EXCEPT SELECT city FROM orders WHERE total > 15
  text: 'Step 1: Finds city. It reads orders. It keeps only rows where total is more than 6.

    Step 2: Finds city. It reads orders. It keeps only rows where total is more than 15.

    Result: Shows the rows of step 1 that are not in step 2, each once.'
a function that has no words:
  sql: SELECT soundex(city) FROM orders WHERE hex(note) = '61'
  text: 'Shows [something that is not put in words, using city]. It reads orders. It keeps only rows where [something
    that is not put in words, using note] is "61".

    Part of the query could not be put in words. Have someone who reads SQL check it.'
  is_whole: false
a date with modifiers:
  sql: SELECT id FROM orders WHERE note >= date('now', 'start of month', '-1 month')
  text: Shows id. It reads orders. It keeps only rows where note is at least 1 month before the start of the month of now.
a factor that only keeps fractions:
  sql: SELECT 1.0 * (total + id) / 2 FROM orders
  text: Shows (total plus id) divided by 2. It reads orders.
a change in per cent:
  sql: SELECT round(100.0 * (total - id) / nullif(id, 0), 1) FROM orders
  text: Shows (the change from id to total, in per cent of the former), rounded to 1 decimal. It reads orders.
a change as a fraction:
  sql: SELECT total * 1.0 / id - 1 FROM orders
  text: Shows the change from id to total, as a fraction of the former. It reads orders.
a share of the whole, sorted by its place:
  sql: SELECT city, 100 * count(*) / sum(count(*)) OVER () AS pct FROM orders GROUP BY 1 ORDER BY 2 DESC
  text: Shows, for each city, the number of orders in per cent of (the number of orders, added up over all rows) (as "pct").
    It reads orders. It sorts by pct (highest first).
a flag that is not set, and rows of totals:
  sql: SELECT city, count(*) FROM orders WHERE NOT note GROUP BY ROLLUP (city)
  text: Shows, for each city, the number of orders. It reads orders. It keeps only rows where "note" is false. It adds rows
    of totals.
a share in a filter:
  sql: SELECT id FROM orders WHERE 100 * id / total > 5
  text: Shows id. It reads orders. It keeps only rows where (100 times id) divided by total is more than 5.
