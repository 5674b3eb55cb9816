nodes:
  search_metrics: {top_n: 15}
  date_parser: {fallback: false}
