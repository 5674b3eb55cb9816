# Questions about the demo shop, and the replies that take a run down each path. Each branch of a run gets `replies`
# in order, and then the last one again. `second` is for the branch second_opinion, and `tools` for native calls.
plain: {question: "How many customers are there?", replies: [SELECT count(*) FROM customers]}
stored value: {question: "How many customers live in lyon?", replies: ["SELECT count(*) FROM customers WHERE city = 'lyon'"]}
evidence:
  question: How many big orders are there?
  evidence: A big order has over 5 items.
  replies: [SELECT count(*) FROM orders]
relative date: {question: "Which customers signed up last month?", replies: [SELECT name FROM customers LIMIT 3]}
unread date:
  question: Which couriers did we use last summer?
  replies: ["1: 2025-06-01 to 2025-08-31", SELECT name FROM regions]
chinese: {question: 上个月有多少客户？, replies: [SELECT count(*) FROM customers]}
no query at first: {question: List the regions, replies: [There are four., SELECT name FROM regions]}
no query at all: {question: List the regions, replies: [There are four.]}
declined: {question: "How tall is each region's manager?", replies: ["-- unanswerable: no heights"]}
foreign words: {question: "What is the typical basket weight that our shoppers carry home?", replies: [SELECT 1]}
made-up column: {question: "What is the altitude of each region?", replies: [SELECT altitude FROM regions, SELECT 1]}
error then corrected: {question: Name the regions, replies: [SELECT zz FROM regions, SELECT name FROM regions]}
error repeated: {question: Name the regions, replies: [SELECT zz FROM regions]}
serious finding:
  question: How many regions have no parent?
  replies: ["SELECT count(*) FROM regions WHERE id NOT IN (1, NULL)", SELECT count(*) FROM regions]
slight finding: {question: Name the regions, replies: [SELECT name FROM regions WHERE id > 99], nodes: {reflect: {review: true}}}
review: {question: Name the regions, replies: [SELECT name FROM regions, "STRATEGY: success"], nodes: {reflect: {review: true}}}
write: {question: Remove the regions, replies: [DELETE FROM regions]}
documents:
  question: Name the key accounts among the customers
  replies: [SELECT zz FROM customers, "STRATEGY: doc_search\nKEYWORDS: key account", SELECT name FROM customers LIMIT 2]
exploring in text:
  question: Name the regions
  replies:
    - SELECT zz FROM regions
    - "STRATEGY: reasoning"
    - "ACTION: search_values lyon"
    - "ACTION: run_query SELECT city FROM customers WHERE city = 'lyon'"
    - "ACTION: describe_table regions"
    - SELECT name FROM regions
exploring with tools:
  question: Name the regions
  tools: true
  replies: [SELECT zz FROM regions, '{"strategy": "reasoning"}', {tool: list_tables}, SELECT name FROM regions]
narrow schema:
  question: Which customers in Lyon bought coffee?
  replies: [SELECT zz FROM customers, SELECT yy FROM customers, SELECT name FROM customers LIMIT 1]
  nodes: {schema_linking: {max_tokens: 300}}
small window: {question: "Which products were refunded?", replies: [SELECT name FROM products], model: {context_tokens: 1024}}
too long: {question: Name the regions, replies: [{error: too long}, SELECT name FROM regions]}
cut off: {question: Name the regions, replies: [{cut_off: SELECT na}, SELECT name FROM regions]}
disagreeing: {question: Name the regions, replies: [SELECT name FROM regions], second: [SELECT id FROM regions]}
tie:
  question: Name the regions
  replies: [SELECT name FROM regions]
  second: [SELECT id FROM regions]
  sampled: [SELECT zz FROM regions]
  judge: [Candidate 2]
extra column:
  question: Which city has the most customers?
  replies: ["SELECT city, count(*) FROM customers GROUP BY city ORDER BY count(*) DESC, city LIMIT 1"]
compiled metric: {question: Revenue by region last quarter, replies: [SELECT 1]}
metric with a word left over:
  question: Revenue except in the West last quarter
  replies: ["SELECT SUM(revenue) FROM metrics WHERE region != 'West'", SELECT 1]
metric chosen wrongly: {question: Revenue except in the West, replies: [SELECT * FROM metrics, SELECT * FROM metrics, SELECT 1]}
metric on the tables: {question: Revenue except in the West, replies: [SELECT count(*) FROM orders]}
follow-up:
  earlier: How many customers live in lyon?
  question: and in Paris?
  replies: ["SELECT count(*) FROM customers WHERE city = 'lyon'", "SELECT count(*) FROM customers WHERE city = 'Lyon'", SELECT 2]
follow-up to a metric: {earlier: Revenue by region last quarter, question: "Which products are there?", replies: [SELECT name FROM products]}
metric follow-up: {earlier: Revenue last quarter, question: by region, replies: [SELECT 1, SELECT 2]}
similar example: {question: "How many key accounts did we have in Lyon in 2024?", replies: [SELECT 1], example: true}
verified example: {question: "How many key accounts did we have?", replies: [SELECT 1], example: true}
hidden column:
  question: Name the customers in Lyon
  namespace: {hide: [customers.city, refunds]}
  replies: [SELECT city FROM customers, SELECT name FROM customers LIMIT 1]
no values:
  earlier: How many customers live in lyon?
  question: Only those in paris
  namespace: {share_values: false}
  replies:
    - "SELECT count(*) FROM customers WHERE city = 'lyon'"
    - "SELECT zz FROM customers WHERE city = 'paris'"
    - "STRATEGY: reasoning"
    - "ACTION: run_query SELECT city FROM customers WHERE city = 'lyon'"
    - SELECT 3
no values in a metric:
  question: Revenue except in the West
  namespace: {share_values: false}
  replies: ["SELECT SUM(revenue) FROM metrics WHERE region != 'West'", SELECT 1]
no values in a tie:
  question: Name the regions
  namespace: {share_values: false}
  replies: [SELECT name FROM regions]
  second: [SELECT id FROM regions]
  sampled: [SELECT zz FROM regions]
  judge: ["1"]
compound:
  question: How many customers and how many products are there?
  only: compound
  replies: ["1. How many customers?\n2. How many products?", "SELECT 1, 2"]
  part: [SELECT count(*) FROM customers]
