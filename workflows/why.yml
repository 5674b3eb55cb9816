why:
  description: Checks that a number changed, and splits the change by each dimension of the data.
  steps: [schema_linking, measure_change, split_change, drill_change, report_change, output]
