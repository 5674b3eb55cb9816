"""Joins parallel branches, in the plan's order whichever finished first."""

from collections.abc import Sequence

from text2sql.run.attempt import Attempt
from text2sql.run.state import State

GATHERED = ("notes", "dates", "passages", "examples", "warnings")


def merge(start: State, branches: Sequence[State]) -> State:
    """Each branch's best attempt becomes a candidate."""
    if start.failure or start.is_final:
        return start
    state = _with_knowledge(start, branches).with_data_of(branches)
    candidates = [candidate for branch in branches for candidate in _candidates_of(branch, start)]
    failures = [(branch.branch, branch.failure) for branch in branches if branch.failure]

    finals = [branch for branch in branches if branch.is_final]
    if finals and len(finals) >= len(candidates):
        return state.answered(finals[0].text, finals[0].sections)
    if analysed := next((branch for branch in branches if branch.text != start.text and not branch.is_final), None):
        state = state.replace(text=analysed.text, sections=analysed.sections)
        candidates = _candidates_of(analysed, start)  # One table cannot outvote several.

    has_nothing_to_go_on = len(failures) == len(branches) or not (start.best or state.linked)
    if failures and has_nothing_to_go_on and not candidates and not start.votes:
        return state.replace(failure=failures[0][1])

    declined = [failure for _, failure in failures if failure.status == "unanswerable"]
    answering = [one for group in (candidates, *start.votes) for one in group if one.error is None]
    if len(declined) > len(answering):
        return state.replace(failure=declined[0])

    state = state.with_warning(*(f"The branch {name} failed: {failure.message}" for name, failure in failures))
    if not candidates:
        return state
    return state.replace(attempts=(*state.attempts, *state.candidates), candidates=tuple(candidates), prepared=None)


def _with_knowledge(start: State, branches: Sequence[State]) -> State:
    state = start.replace(after=tuple(dict.fromkeys(id for branch in branches for id in branch.after)))
    for branch in branches:
        if branch.linked and branch.linked != start.linked:
            state = state.replace(linked=state.linked.union(branch.linked) if state.linked else branch.linked)
        for part in GATHERED:
            state = state.replace(**{part: tuple(dict.fromkeys(getattr(state, part) + getattr(branch, part)))})
        state = state.replace(probes=(*state.probes, *branch.probes[len(start.probes) :]))
        state = state.replace(prepared=state.prepared or branch.prepared, parts=state.parts or branch.parts)
    return state


def _candidates_of(branch: State, start: State) -> list[Attempt]:
    """An earlier attempt that the branch has run or changed counts as its own, under a new id."""
    if branch.candidates and branch.candidates != start.candidates:
        found = list(branch.candidates)
    else:
        before = {attempt.id: attempt for attempt in start.attempts}
        own = tuple(attempt for attempt in branch.attempts if attempt != before.get(attempt.id))
        best = branch.replace(attempts=own, candidates=(), votes=()).best
        found = [best] if best else []
    taken = {attempt.id for attempt in (*start.attempts, *start.candidates)}
    return [one.replace(id=f"{one.id}/{branch.branch}") if one.id in taken else one for one in found]
