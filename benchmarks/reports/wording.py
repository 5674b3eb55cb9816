"""The sentences that the terminal and the HTML report share."""

from .summary import Json

LEVELS = ("high", "medium", "low")


def accuracy(figures: Json) -> str:
    return "{correct} of {total} right, {accuracy:.1%} (95% interval {0})".format(interval(figures), **figures)


def interval(figures: Json) -> str:
    return "{:.1%} to {:.1%}".format(*figures["interval"])


def cost(usage: Json | None) -> str:
    return "unknown" if not usage or usage["cost"] is None else f"${usage['cost']:.4f}"


def facts(report: Json) -> dict[str, str]:
    said, skipped = {}, report["not_scored"]
    if report["total"]:
        right, total = report["correct_with_extra_columns"], report["total"]
        said["With extra columns free"] = f"{right} of {total} right, {right / total:.1%}"
    if "exact_columns" in report:
        said["Columns asked of the model"] = "exact" if report["exact_columns"] else "with helpful ones"
    if skipped["no_database"]:
        said["Not scored, no database"] = f"{skipped['no_database']} ({', '.join(skipped['missing_databases'])})"
    if skipped["gold_failed"]:
        said["Not scored, gold query fails"] = f"{skipped['gold_failed']} (ids {', '.join(skipped['gold_failed_ids'])})"
    if report.get("not_run"):
        said["Not run yet"] = str(report["not_run"])
    if turns := report.get("by_turn"):
        said["By turn"] = "; ".join(f"{turn}: {one['correct']} of {one['total']}" for turn, one in turns.items())
        said["First turns"], said["Later turns"] = accuracy(report["first_turns"]), accuracy(report["later_turns"])
        said["Whole conversations"] = accuracy(report["conversations"])
    if asked := report.get("asked_back"):
        totals = {name: group["total"] for name, group in report["by_difficulty"].items()}
        said["Asked back"] = "; ".join(
            f"{name}: {count} of {totals.get(name, report['total'])}" for name, count in asked.items()
        )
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
        said["Mended"] = f"{report['mended']} answers"
    if levels := report["by_confidence"]:
        shown = (
            f"{name}: {levels[name]['correct']} of {levels[name]['total']} right" for name in LEVELS if name in levels
        )
        said["Confidence"] = "; ".join(shown)
    if "fixed" in report:
        said["Repair"] = "{fixed} fixed, {broken} broken".format(**report)
        said["Time to check and mend"] = f"median {1000 * (report['median_check_seconds'] or 0):.1f} ms"
        said["Queries with a serious finding"] = str(report["with_serious_finding"])
        for rule, counts in report["repairs"].items():
            said[f"Repair {rule}"] = "on {used}: {fixed} fixed, {broken} broken".format(**counts)
        for rule, counts in report["findings"].items():
            said[f"Finding {rule}"] = "on {on_wrong} wrong queries and {on_right} right ones".format(**counts)
    return said
