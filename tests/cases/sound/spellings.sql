-- In the glossary, case and accents carry meaning: it holds both forms of several terms and symbols.
SELECT meaning FROM glossary WHERE term = 'polish'
SELECT meaning FROM glossary WHERE term = 'Polish'
SELECT id FROM glossary WHERE term <> 'March'
SELECT meaning FROM glossary WHERE term IN ('resume', 'rosé')
SELECT id FROM glossary WHERE term NOT IN ('résumé', 'march')
SELECT term FROM glossary WHERE symbol = 'mW'
SELECT count(*) FROM glossary WHERE symbol IN ('MB', 'Mm')
SELECT CASE symbol WHEN 'ms' THEN 'time' WHEN 'mS' THEN 'conductance' END FROM glossary
SELECT lower(term), count(*) FROM glossary GROUP BY 1 HAVING count(*) > 1
SELECT a.term, b.term FROM glossary a JOIN glossary b ON lower(a.term) = lower(b.term) AND a.term <> b.term
SELECT count(DISTINCT symbol), count(DISTINCT upper(symbol)) FROM glossary
SELECT term FROM glossary WHERE term = lower(term)
SELECT meaning FROM glossary WHERE lower(term) = 'march'
-- A third form, beside two that are stored.
SELECT count(*) FROM glossary WHERE term = 'POLISH'
SELECT id FROM glossary WHERE term = 'Rose'
SELECT id FROM glossary WHERE term = 'resumé'
SELECT term FROM glossary WHERE symbol = 'MS'
SELECT count(*) FROM glossary WHERE symbol <> 'mb'
SELECT id FROM glossary WHERE symbol IN ('MM', 'mW')
-- The other word of a pair, of which the glossary has only one so far.
SELECT meaning FROM glossary WHERE term = 'turkey'
SELECT count(*) FROM glossary WHERE term = 'China'
SELECT meaning FROM glossary WHERE term = 'pate'
SELECT EXISTS (SELECT 1 FROM glossary WHERE term = 'exposé')
SELECT term FROM glossary WHERE term IN ('may', 'march')
SELECT id FROM glossary WHERE symbol = 'MV'
SELECT count(*) FROM glossary WHERE symbol <> 'pA'
SELECT term FROM glossary WHERE 'Nm' = symbol
SELECT term FROM glossary WHERE symbol NOT IN ('GB', 'kb')
-- engines: sqlite
SELECT term FROM glossary WHERE term GLOB '[A-Z]*'
SELECT id FROM glossary WHERE term = 'MARCH' COLLATE NOCASE
SELECT id FROM glossary WHERE term = 'turkey' COLLATE BINARY
-- engines: duckdb postgres
SELECT id FROM glossary WHERE term LIKE 'p%' AND term NOT ILIKE 'POL%'
SELECT symbol FROM glossary WHERE symbol ~ '^m[A-Z]$'
