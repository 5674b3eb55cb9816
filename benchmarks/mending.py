"""What the repairs and findings make of queries that exist already."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence

from text2sql.db.database import DEFAULT_MAX_ROWS
from text2sql.knowledge.probe import DatabaseProbe
from text2sql.sql.check import check
from text2sql.sql.mend import mend

from .benchmark import Benchmark
from .judging import judged, scorer_for
from .outcome import Outcome
from .reports.statistics import percentile
from .reports.summary import Json


def mend_outcomes(benchmark: Benchmark, outcomes: Sequence[Outcome], is_small: bool) -> tuple[list[Outcome], Json]:
    """The outcomes after repair, and the figures that a report gains."""
    databases = benchmark.open_databases()
    questions = {question.id: question for question in benchmark.dataset.questions}
    after, seconds, serious = [], [], 0
    repairs: dict[str, Counter[str]] = defaultdict(Counter)
    findings: dict[str, Counter[str]] = defaultdict(Counter)
    for old in outcomes:
        if not (old.is_scored and old.sql):
            after.append(old)
            continue
        started = time.perf_counter()
        probe = DatabaseProbe(databases[old.db])
        mended = mend(old.sql, probe, may_guess=is_small)
        found = check(mended, probe.rows(mended.sql, DEFAULT_MAX_ROWS), can_judge=not is_small)
        seconds.append(time.perf_counter() - started)
        new = old
        if mended.repairs and not isinstance(
            scorer := scorer_for(questions[old.id], benchmark.rules.scorer, databases), Outcome
        ):
            rules = tuple(repair.rule for repair in mended.repairs)
            new = judged(scorer, mended.sql).replace(
                first_sql=old.sql, first_was_right=old.is_right, repairs=rules, usage=old.usage
            )
            for rule in set(rules):
                repairs[rule].update(used=1, fixed=new.is_right > old.is_right, broken=new.is_right < old.is_right)
        for rule in {finding.rule for finding in found}:
            findings[rule].update(on_right=int(new.is_right), on_wrong=int(not new.is_right))
        serious += any(finding.is_serious for finding in found)
        after.append(new.replace(warnings=tuple(finding.message for finding in found)))
    pairs = list(zip(outcomes, after, strict=True))
    return after, {
        "fixed": sum(new.is_right > old.is_right for old, new in pairs),
        "broken": sum(new.is_right < old.is_right for old, new in pairs),
        "repairs": {rule: {key: int(n) for key, n in counts.items()} for rule, counts in sorted(repairs.items())},
        "findings": {rule: dict(counts) for rule, counts in sorted(findings.items())},
        "with_serious_finding": serious,
        "median_check_seconds": percentile(seconds, 0.5),
    }
