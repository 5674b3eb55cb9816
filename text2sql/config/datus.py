"""Keys of Datus Agent's format that have no effect here. A file that has them works, with one warning."""

TOP = ("home", "storage", "metrics", "agentic_nodes", "schema_linking_rate", "search_metrics_rate")
MODEL = ("vendor", "save_llm_trace", "enable_thinking")
NODES = ("chat", "fix", "compare", "generate_metrics", "generate_semantic_model", "parallel", "subworkflow", "hitl")
NODE = (
    "prompt_version",
    "max_table_schemas_length",
    "max_data_details_length",
    "max_context_length",
    "max_value_length",
    "max_sql_return_length",
    "max_text_mark_length",
    "sql_return_sample_line",
    "check_result",
    "workspace_root",
    "matching_rate",
    "max_turns",
    "top_n",
    "method",
    "language",
)
"""Unless the node has a setting of that name."""
SERVER = ("service", "instance", "workspace", "vcluster", "secure", "hints")
