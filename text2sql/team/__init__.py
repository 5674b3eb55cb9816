"""What accounts add to a run: limits, the audit trail, sharing, and the review of what people propose."""
