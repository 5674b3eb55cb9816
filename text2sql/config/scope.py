"""The settings that hold at one place in a plan: layers of configuration, of which the innermost wins."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from text2sql.base.entries import Entry, validated
from text2sql.config.file import Config, PlanEntry, StrategyEntry
from text2sql.config.registry import AGENT, node_class
from text2sql.llm.budget import Limits
from text2sql.run.node import Node, NodeSettings

T = TypeVar("T")


@dataclass(frozen=True)
class Scope:
    layers: tuple[Config, ...]

    def inside(self, *layers: Config) -> "Scope":
        return Scope((*self.layers, *layers))

    @property
    def plans(self) -> dict[str, PlanEntry]:
        return self._merged(lambda layer: layer.plans)

    @property
    def agents(self) -> set[str]:
        return {name for layer in self.layers for name in layer.agents}

    @property
    def strategies(self) -> dict[str, StrategyEntry]:
        """One that a layer defines again keeps its description, unless it gets another."""
        found: dict[str, StrategyEntry] = {}
        for layer in self.layers:
            for name, strategy in layer.strategies.items():
                description = strategy.description or found.get(name, strategy).description
                found[name] = StrategyEntry(strategy.steps, description)
        return found

    @property
    def models(self) -> dict[str, Entry]:
        return self._merged(lambda layer: layer.models)

    @property
    def default_plan(self) -> Entry:
        return next(layer.default_plan for layer in reversed(self.layers) if layer.default_plan)

    @property
    def budget(self) -> Limits:
        return validated(Limits, self._merged(lambda layer: layer.budget), "budget", Entry(None))

    def model_of(self, node: str) -> Entry:
        """The node's own model or a layer's `target`, whichever is set further in."""
        for layer in reversed(self.layers):
            own: Entry | None = layer.nodes[node].value.get("model") if node in layer.nodes else None
            if own and own.value:
                return own
            if layer.target and layer.target.value and layer.file:
                return self._default_model(layer)
        return self._default_model(None)

    def fields_of(self, node: str) -> dict[str, Entry]:
        return self._merged(lambda layer: layer.nodes[node].value if node in layer.nodes else {})

    def settings_of(self, node: str, step: Entry) -> NodeSettings:
        section = "agents" if node in self.agents else "nodes"
        return validated(self.kind_of(node, step).Settings, self.fields_of(node), f"{section}.{node}", step)

    def kind_of(self, node: str, step: Entry) -> type[Node]:
        return node_class(AGENT if node in self.agents else node, step, [*self.plans, *self.agents])

    def _default_model(self, start: Config | None) -> Entry:
        """A namespace or the caller replaces the default model, but not one that a node names."""
        layers = self.layers[self.layers.index(start) :] if start else self.layers
        return next((layer.target for layer in reversed(layers) if layer.target and layer.target.value), Entry("local"))

    def _merged(self, part: Callable[[Config], Mapping[str, T]]) -> dict[str, T]:
        return {key: value for layer in self.layers for key, value in part(layer).items()}
