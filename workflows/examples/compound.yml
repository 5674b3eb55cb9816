# One agent splits a compound question, the parts are answered in parallel, and another agent combines them.
#   text2sql ask --db demo --config workflows/examples/compound.yml "How many customers and how many products are there?"
workflow:
  plan: compound

compound: [splitter, answer_parts, combiner, reflect, output]

agents:
  splitter:
    role: a planner
    goal: Split the question into the separate questions that it asks, and add none of your own.
    gives: parts
    tools: []
  combiner:
    role: an SQL expert
    goal: Write one query that answers the whole question.
    tools: []
    skills:
      - name: Combining
        prompt: >-
          Use each part's query unchanged, as a subquery, so that every figure still comes from the database.
          If each part gives one value, write SELECT (first query) AS name, (second query) AS name, with no FROM.
