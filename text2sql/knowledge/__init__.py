"""What can be searched for a question: tables, columns and stored values."""
