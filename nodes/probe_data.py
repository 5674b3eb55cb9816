from pydantic import Field

from text2sql.node import PROBES_SCHEMA, Attempt, Node, NodeSettings, ParsedReply, RunContext, State


class ProbeData(Node):
    """Runs a few small queries of the model's. The prompts after it show their rows."""

    class Settings(NodeSettings):
        max_probes: int = Field(3, ge=1, le=10, description="Queries to run.")

    requires = ("schema",)
    template = "probe_data.j2"
    template_variables = ("max_probes",)

    async def run(self, state: State, context: RunContext) -> State:
        done = [probe for probe in state.probes if probe.has_run]
        wanted = [probe.sql for probe in state.probes if not probe.has_run]  # `reflect` may have asked for them.
        if not wanted:
            reply = await context.call_model(state, reply_schema=PROBES_SCHEMA, max_probes=self.settings.max_probes)
            wanted = ParsedReply(reply).probes()
        probes: list[Attempt] = [await context.probe(sql) for sql in wanted[: self.settings.max_probes]]
        context.report("\n".join(f"{probe.sql}: {probe.outcome}" for probe in probes) or "the model asked for none")
        return state.replace(probes=(*done, *probes))
