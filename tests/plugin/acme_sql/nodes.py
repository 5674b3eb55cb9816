from text2sql.node import Node, RunContext, State, StateData, in_thread


class RowCounts(StateData):
    tables: tuple[tuple[str, int], ...] = ()


class CountRows(Node):
    requires = ("schema",)

    async def run(self, state: State, context: RunContext) -> State:
        counts = []
        for table in state.linked.tables:
            result = await in_thread(context.view.query, f'SELECT count(*) FROM "{table.name}"')
            counts.append((table.name, result.rows[0][0]))
        note = "; ".join(f"{name} has {count} rows" for name, count in counts)
        return state.with_note(note).with_data(RowCounts(tables=tuple(counts)))
