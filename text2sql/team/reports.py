"""The audit trail as a file, and what it adds up to."""

import datetime as dt
import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from text2sql.base.files import replacing
from text2sql.db.export import write_csv
from text2sql.knowledge.examples import question_key
from text2sql.store.team import FORMAT_VERSION, AuditRecord

MOST_FAILING = 20
COUNTS = ("questions", "queries", "downloads", "refusals", "failed", "tokens", "cost")
COUNTED_AS = {"question": "questions", "query": "queries", "download": "downloads", "refusal": "refusals"}
FAILURES = ("failed", "unanswerable", "refused", "wrong")


def start_of(day: dt.date | None) -> str:
    """In UTC, as the trail writes a time."""
    return f"{day.isoformat()}T00:00:00.000000+00:00" if day else ""


def export_audit(records: Iterable[AuditRecord], path: Path) -> None:
    """As CSV if the path ends so, and else as JSON Lines."""
    rows = (record.model_dump(mode="json") for record in records)
    if path.suffix.lower() == ".csv":
        write_csv(path, list(AuditRecord.model_fields), [(tuple(row.values()) for row in rows)])
        return
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        file.writelines(f"{json.dumps(row)}\n" for row in rows)


def usage_of(records: Iterable[AuditRecord]) -> dict[str, Any]:
    """By user, and the questions that most often got no answer or were called wrong."""
    users: defaultdict[str, dict[str, float]] = defaultdict(lambda: dict.fromkeys(COUNTS, 0))
    failures: defaultdict[tuple[str, str], list[AuditRecord]] = defaultdict(list)
    asked: Counter[tuple[str, str]] = Counter()
    failed_runs: set[str] = set()
    unpriced = 0
    for record in records:
        own, key = users[record.user], (record.db, question_key(record.question, "")[0])
        if record.kind in COUNTED_AS:
            own[COUNTED_AS[record.kind]] += 1
        own["refusals"] += record.status == "refused"
        own["tokens"] += record.tokens
        own["cost"] += record.cost or 0
        unpriced += record.cost is None
        asked[key] += record.kind == "question"
        is_a_failure = record.kind in ("question", "feedback") and record.status in FAILURES and record.question
        if is_a_failure and (record.run_id not in failed_runs or not record.run_id):
            failed_runs.add(record.run_id)
            own["failed"] += 1
            failures[key].append(record)
    failing = [
        {
            "db": key[0],
            "question": failures[key][-1].question,
            "failed": len(failures[key]),
            "asked": asked[key],
            "reasons": dict(Counter(one.status for one in failures[key])),
            "run_id": failures[key][-1].run_id,
        }
        for key in sorted(failures, key=lambda key: -len(failures[key]))[:MOST_FAILING]
    ]
    by_use = sorted(users.items(), key=lambda item: (-item[1]["questions"], item[0]))
    listed = [{"user": name, **counts, "cost": round(counts["cost"], 6)} for name, counts in by_use]
    return {"format_version": FORMAT_VERSION, "users": listed, "failing": failing, "without_price": unpriced}
