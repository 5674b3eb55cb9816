# A tile is pinned on 2026-03-15, and opened on 2027-01-10 unless a case has `opened`.
# `where` and `select` fill in its query. `becomes` lists all that changes; without it, the tile warns.

a start and one month:
  question: Orders last month
  where: d >= DATE '2026-02-01' AND d < DATE '2026-02-01' + INTERVAL 1 MONTH
  becomes: {2026-02-01: 2026-12-01}
date keys:
  question: Orders last month
  where: date_key BETWEEN 20260201 AND 20260228
  becomes: {20260201: 20261201, 20260228: 20261231}
a year and a month's number:
  question: Orders last month
  where: year(d) = 2026 AND extract(month FROM d) = 2 AND total = 5
  opened: 2028-04-10
  becomes: {2026: 2028, = 2 AND: = 3 AND}
a year and a quarter:
  question: Orders last quarter
  where: year = 2025 AND quarter(d) = 4
  opened: 2026-07-01
  becomes: {2025: 2026, = 4: = 2}
a month's number without its year:
  question: Orders last month
  where: month(d) = 2 AND year(d) = year(current_date)
worked out from the day:
  question: Orders in the last 30 days
  where: d > DATE '2026-03-15' - 30
  becomes: {2026-03-15: 2027-01-10}
a day that may be the month's start:
  question: Orders in the last 30 days
  where: d > DATE '2026-03-01' - 30
  pinned: 2026-03-01
a period under way, by its start:
  question: Orders this year
  where: d >= '2026-01-01'
  becomes: {2026: 2027}
a period that is over, by its start:
  question: Orders last year
  where: d >= '2025-01-01'
so far, later in the same month:
  question: Orders this month
  where: d >= '2026-03-01' AND d < '2026-03-16'
  opened: 2026-03-20
  becomes: {03-16: 03-21}
up to the clock:
  question: Orders this month
  where: d >= '2026-03-01' AND d <= current_date
  becomes: {2026-03: 2027-01}
labels:
  question: Orders last month
  select: "'February 2026' AS month, count(*) AS orders_feb_2026"
  becomes: {February: December, feb: dec, 2026-02-01: 2026-12-01, 2026-03-01: 2027-01-01}
a label that cannot follow:
  question: Orders last month
  select: count(*) AS feb26
two years read as one range:
  question: Orders this year against last year
  where: d >= '2025-01-01' AND d < '2027-01-01'
  becomes: {2027: 2028, 2025: 2026}
the month before, in a question about a change:
  question: Growth of orders last month
  select: count(*) FILTER (d >= '2026-02-01' AND d < '2026-03-01') - count(*) FILTER (d < '2026-02-01')
  where: d >= '2026-01-01' AND d < '2026-03-01'
  becomes: {2026-01-01: 2026-11-01, 2026-02-01: 2026-12-01, 2026-03-01: 2027-01-01}
the month before, or the year so far:
  question: Growth of orders last month
  select: count(*) FILTER (d >= '2026-02-01' AND d < '2026-03-01') / count(*)
  where: d >= '2026-01-01' AND d < '2026-03-01'
numbers that count no days:
  question: The best days last month
  select: d, sum(total) * 1.19
  where: d >= '2026-02-01' AND d < '2026-03-01' GROUP BY d HAVING count(*) > 3 ORDER BY 2 DESC LIMIT 10
  becomes: {2026-02-01: 2026-12-01, 2026-03-01: 2027-01-01}
the days of February:
  question: Orders a day last month
  select: count(*) / 28.0
the days so far, later in the same month:
  question: Orders a day this month
  select: count(*) / 15
  where: d >= '2026-03-01'
  opened: 2026-03-20
a number of days that stays:
  question: Orders a day in the last 30 days
  select: count(*) / 30
  where: d >= '2026-02-14' AND d < '2026-03-16'
  becomes: {2026-02-14: 2026-12-12, 2026-03-16: 2027-01-11}
a date that the question does not explain:
  question: Orders last month
  where: d >= '2026-02-01' AND d < '2026-03-01' AND date_key > 20251117
a fixed period:
  question: Orders in February 2026
  becomes: {}
since a fixed day, up to the day itself:
  question: Orders since February 2026
  where: d >= '2026-02-01' AND d <= '2026-03-15'
  becomes: {2026-03-15: 2027-01-10}
a fixed year so far, after its end:
  question: Orders in 2026
  where: d >= '2026-01-01' AND d <= '2026-03-15'
  becomes: {2026-03-15: 2026-12-31}
a fixed year by its start, after its end:
  question: Orders in 2026
  where: d >= '2026-01-01'
whole months:
  question: Orders in the last 3 months
  where: d >= '2025-12-01' AND d < '2026-03-01'
  becomes: {2025-12-01: 2026-10-01, 2026-03-01: 2027-01-01}
months with the present one:
  question: Orders in the last 12 months
  where: strftime(d, '%Y-%m') >= '2025-04'
  becomes: {2025-04: 2026-02}
a day earlier:
  question: Orders in the last 30 days
  where: d >= '2026-02-13'
  becomes: {2026-02-13: 2026-12-11}
another period that begins on the same day:
  question: How many of the 2026 signups ordered last month?
  pinned: 2026-02-10
  where: d >= '2026-01-01' AND d < '2026-02-01' AND date_key >= 20260101
a quarter to date, after its end:
  question: Orders in Q1 2026 to date
  where: d >= '2026-01-01' AND d < '2026-03-16'
  becomes: {03-16: 04-01}
the same day of each year:
  question: Orders this year compared with the same period last year
  where: year IN (2025, 2026) AND strftime(d, '%m-%d') <= '03-15'
  becomes: {2026: 2027, 2025: 2026, 03-15: 01-10}
the number of the day:
  question: Orders this year compared with the same period last year
  where: year IN (2025, 2026) AND dayofyear(d) <= 74
whole weeks, pinned on a Monday:
  question: Orders in the last 2 weeks
  where: d >= '2026-03-02' AND d < '2026-03-16'
  pinned: 2026-03-16
  opened: 2026-03-20
  becomes: {}
its first and last day as labels:
  question: Orders last month
  select: "'2026-02-01' AS first, '2026-02-28' AS last, count(*)"
  becomes: {2026-02-01: 2026-12-01, 02-28: 12-31, 2026-03-01: 2027-01-01}
its number as a label:
  question: Orders last month
  select: 2 AS month, count(*)
January, or the start of the year:
  question: This month as a share of the year
  select: count(*) FILTER (d >= '2026-01-01' AND d < '2026-02-01') / count(*)
  where: d >= '2026-01-01'
  pinned: 2026-01-15
  opened: 2026-06-10
all before it:
  question: Who has not ordered in the last 30 days?
  where: total >= 3 AND extract(dow FROM d) IN (0, 6) HAVING max(d) < '2026-02-14'
  becomes: {02-14: 12-12}
the days before:
  question: Growth of orders in the last 7 days
  select: count(*) FILTER (d > '2026-03-08' AND d <= '2026-03-15')
  where: d >= '2026-03-02' AND d < '2026-03-09'
  becomes: {2026-03-08: 2027-01-03, 2026-03-15: 2027-01-10, 2026-03-02: 2026-12-28, 2026-03-09: 2027-01-04}
whole months, pinned on the last day of one:
  question: Orders for the last 6 months
  select: date_trunc('month', d), count(*)
  where: d >= '2025-10-01' GROUP BY 1
  pinned: 2026-03-31
  becomes: {2025-10-01: 2026-08-01}
a period whose predecessor lies outside the calendar:
  question: Growth of orders in the last 2023 years
  where: d >= '0003-03-16'
the days of February, less some:
  question: Days without an order last month
  select: 28 - count(DISTINCT d)
the days of February, beside the clock:
  question: Orders a day last month
  select: count(*) / 28.0
  where: d >= date_trunc('month', current_date) - INTERVAL 1 MONTH AND d < date_trunc('month', current_date)
worked out from the clock:
  question: Orders last month
  select: round(sum(total) / count(*), 2)
  where: d >= date_trunc('month', current_date) - INTERVAL 1 MONTH AND d < date_trunc('month', current_date)
  becomes: {}
the start of the month, as so many days back:
  question: Orders this month
  where: d >= DATE '2026-03-15' - 14
the start of last week, as so many days back:
  question: Orders last week
  where: d >= current_date - INTERVAL '9 days' AND d < current_date - INTERVAL '2 days'
  pinned: 2026-03-18
the same days of a shorter month:
  question: Orders this month against the same days last month
  select: count(*) FILTER (d BETWEEN '2026-03-01' AND '2026-03-29')
  where: d BETWEEN '2026-02-01' AND '2026-02-28'
  pinned: 2026-03-29
a fixed month that ends where the period begins:
  question: Growth of orders last month since the start of the year
  select: count(*) FILTER (d >= '2026-02-01' AND d < '2026-03-01')
  where: d >= '2026-01-01' AND d < '2026-02-01'
  opened: 2026-06-10
the month before, or the quarter so far:
  question: Growth of orders last month, and the quarter's total
  select: count(*) FILTER (d >= '2026-05-01' AND d < '2026-06-01'), count(*)
  where: d >= '2026-04-01' AND d < '2026-06-01'
  pinned: 2026-06-10
a fixed day on which the period happens to begin:
  question: Orders last month by those who joined before the relaunch
  where: d >= '2026-02-01' AND d < '2026-03-01' AND date_key < 20260201
those who came before the period:
  question: Orders last month by existing customers
  where: d >= '2026-02-01' AND d < '2026-03-01' AND date_key < 20260201
  becomes: {2026-02-01: 2026-12-01, 2026-03-01: 2027-01-01, 20260201: 20261201}
