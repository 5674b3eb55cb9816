name: brindlewick
version: "1.4.0"
config-version: 2
profile: brindlewick

model-paths: [models]

models:
  brindlewick:
    +materialized: table
    marts:
      +schema: marts
