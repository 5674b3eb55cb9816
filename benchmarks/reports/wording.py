"""The sentences that the terminal and the HTML report share."""

from .summary import Json


def accuracy(figures: Json) -> str:
    return "{correct} of {total} right, {accuracy:.1%} (95% interval {0})".format(interval(figures), **figures)


def interval(figures: Json) -> str:
    return "{:.1%} to {:.1%}".format(*figures["interval"])


def cost(usage: Json | None) -> str:
    return "unknown" if not usage or usage["cost"] is None else f"${usage['cost']:.4f}"


def facts(report: Json) -> dict[str, str]:
    said, skipped = {}, report["not_scored"]
    if skipped["no_database"]:
        said["Not scored, no database"] = f"{skipped['no_database']} ({', '.join(skipped['missing_databases'])})"
    if skipped["gold_failed"]:
        said["Not scored, gold query fails"] = f"{skipped['gold_failed']} (ids {', '.join(skipped['gold_failed_ids'])})"
    if report.get("not_run"):
        said["Not run yet"] = str(report["not_run"])
    if usage := report["usage"]:
        said["Model calls"] = "{calls:,}, or {calls_per_question:.2f} a question; {cached_calls:,} cached".format(
            **usage
        )
        said["Tokens"] = f"{usage['input_tokens']:,} in, {usage['output_tokens']:,} out"
        said["Cost"] = cost(usage)
        said["Time a question"] = (
            f"median {usage['median_seconds']:.2f} s, 95th percentile {usage['p95_seconds']:.2f} s, "
            f"over the {usage['timed_questions']} with no cached call"
            if usage["timed_questions"]
            else "not measured: every question used the cache"
        )
        said["Reflection"] = "used on {used}, helped {helped}, hurt {hurt}".format(**report["reflection"])
    return said
