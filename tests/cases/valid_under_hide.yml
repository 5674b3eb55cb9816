# Queries that read nothing hidden. Each must give the same with `hide: [staff.ssn, payroll, hr.staff.ssn]` as without.
everywhere:
  - SELECT id, name FROM staff
  - SELECT count(*) FROM staff
  - SELECT staff.name FROM staff WHERE staff.id = 1
  - SELECT {schema}.staff.name FROM {schema}.staff
  - SELECT {schema}.staff.name FROM staff WHERE {schema}.staff.id > 1
  - SELECT staff.name FROM {schema}.staff
  - SELECT {schema}.teams.name FROM {schema}.teams
  - SELECT s.name, t.name FROM staff s JOIN teams t ON t.id = s.team_id
  - SELECT s.id, s.name, count(t.id) FROM staff s LEFT JOIN teams t ON t.id = s.team_id GROUP BY s.id, s.name
  - SELECT a.name FROM staff a JOIN staff b USING (team_id)
  - WITH staff_count AS (SELECT count(*) AS n FROM staff) SELECT staff_count.n FROM staff_count
  - WITH staff AS (SELECT id FROM {schema}.staff WHERE id > 1) SELECT * FROM staff
  - WITH payroll AS (SELECT id FROM staff) SELECT count(*) FROM payroll
  - WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT i, name FROM n JOIN staff ON id = i
  - SELECT name, rank() OVER (ORDER BY id) AS place FROM staff
  - SELECT name FROM staff UNION SELECT name FROM teams
  - SELECT name FROM teams t WHERE EXISTS (SELECT 1 FROM staff WHERE team_id = t.id)
  - SELECT name, (SELECT count(*) FROM staff WHERE team_id = teams.id) AS n FROM teams
  - SELECT name FROM names
  - SELECT twice FROM doubled
  - SELECT id AS oid FROM staff ORDER BY oid
  - SELECT s.name FROM (staff s JOIN teams t ON t.id = s.team_id)
sqlite:
  - SELECT rowid AS r, name FROM staff
  - SELECT name FROM staff INDEXED BY by_name WHERE name = 'Ada'
  - SELECT name FROM staff s NOT INDEXED
  - SELECT j.key FROM staff, json_each(staff.doc) j
  - SELECT id, name FROM staff GROUP BY id
  - SELECT (SELECT count(*) FROM staff)
duckdb:
  - FROM staff SELECT name
  - SELECT hide.main.staff.name FROM hide.main.staff
  - SELECT hr.staff.id, main.staff.name FROM hr.staff JOIN main.staff ON hr.staff.id = main.staff.id
  - SELECT name FROM staff, range(2)
  - SELECT name FROM staff, generate_series(1, 2)
  - SELECT unnest([id, team_id]) AS n FROM staff
  - SELECT name FROM staff USING SAMPLE 100 PERCENT (bernoulli)
  - PIVOT (SELECT team_id, name FROM staff) ON name USING count(*)
postgres:
  - SELECT name, n FROM staff, generate_series(1, 2) n
  - SELECT d FROM generate_series(DATE '2025-01-01', DATE '2025-01-03', INTERVAL '1 day') d
  - SELECT key, value FROM staff, jsonb_each_text(doc)
  - SELECT e.key FROM staff s CROSS JOIN LATERAL jsonb_each(s.doc) e
  - SELECT id, name FROM staff GROUP BY id
  - SELECT s.id, s.name, s.doc, count(t.id) FROM staff s LEFT JOIN teams t ON t.id = s.team_id GROUP BY 1 ORDER BY s.team_id
  - SELECT s.id AS who, upper(s.name) AS name FROM staff s GROUP BY who HAVING s.team_id > 0
  - SELECT public.staff.name FROM public.staff GROUP BY public.staff.id
  - SELECT hr.staff.id, public.staff.name FROM hr.staff JOIN public.staff ON hr.staff.id = public.staff.id
  - SELECT name FROM ONLY staff
  - SELECT name FROM staff s TABLESAMPLE BERNOULLI (100)
  - SELECT count(*) FROM (TABLE staff) s
  - SELECT DISTINCT ON (team_id) name FROM staff ORDER BY team_id, id
  - SELECT w FROM staff, unnest(string_to_array(name, 'd')) WITH ORDINALITY AS u(w, n)
  - SELECT name FROM staff WHERE doc ? 'a' AND doc @> '{{"a":1}}'
mysql:
  - SELECT name FROM staff USE INDEX (by_name)
  - SELECT id, name FROM staff GROUP BY id
