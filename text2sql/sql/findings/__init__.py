"""The built-in findings, one rule a file. Each shows a query that it doubts, and one that it has nothing against."""
