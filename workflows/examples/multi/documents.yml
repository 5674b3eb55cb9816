nodes:
  doc_search: {top_n: 2}
  reflect: {max_rounds: 1}
