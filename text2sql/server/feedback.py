"""What becomes of "This is right" and "This is wrong"."""

from text2sql.answer.answer import Answer
from text2sql.answer.verifying import example_behind
from text2sql.api import Text2SQL
from text2sql.knowledge.examples import question_key
from text2sql.store.records import Feedback, SavedRun
from text2sql.store.storage import QuerySpec


def give_feedback(feedback: Feedback, saved: SavedRun, answer: Answer, agent: Text2SQL) -> dict[str, bool]:
    """An answer that reads someone's upload is nothing for the team's examples."""
    is_reviewed = agent.resources.member is not None
    is_right = feedback.verdict == "right" and _can_be_an_example(saved, answer)
    is_wrong = feedback.verdict == "wrong" and not saved.uploads
    if is_right:
        agent.mark_right(answer, feedback.comment)
    return {
        "saved_example": is_right and not is_reviewed,
        "withdrew_example": is_wrong and agent.mark_wrong(answer, feedback.comment),
        "proposed": is_reviewed and (is_right or is_wrong),
    }


def standing_of(saved: SavedRun, answer: Answer, agent: Text2SQL) -> str | None:
    """The user's verdict, while it holds. `right` ends once the example is withdrawn, or its proposal rejected."""
    verdict = saved.feedback.verdict if saved.feedback else None
    behind = example_behind(answer, agent.view) if verdict == "right" and _can_be_an_example(saved, answer) else None
    if behind is None:
        return verdict
    key = question_key(behind[0], answer.evidence)
    if any(one.key == key and one.sql == behind[1].strip() for one in agent.view.examples()):
        return verdict
    accounting = agent.resources.accounting
    waiting = accounting.store.proposals.query(QuerySpec({"db": accounting.db, "status": "open"})) if accounting else []
    return verdict if any(one.run_id == saved.id for one in waiting) else None


def review_of(saved: SavedRun, agent: Text2SQL) -> dict[str, str] | None:
    """What a reviewer made of the user's word on this answer."""
    accounting = agent.resources.accounting
    if not (accounting and saved.feedback):
        return None
    since = QuerySpec({"db": accounting.db}, above={"created": saved.created}, newest_first="created")
    latest = next((one for one in accounting.store.proposals.query(since) if one.run_id == saved.id), None)
    return latest.model_dump(include={"status", "reviewer", "reason"}) if latest and latest.tells_author else None


def _can_be_an_example(saved: SavedRun, answer: Answer) -> bool:
    return answer.status == "answered" and bool(answer.question) and answer.is_one_query and not saved.uploads
