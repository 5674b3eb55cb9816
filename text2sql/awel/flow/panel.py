"""The format. Keys that only an editor needs, such as `position` and `viewport`, are kept."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

FORMAT_VERSION = 1


class _Part(BaseModel):
    model_config = ConfigDict(extra="allow", defer_build=True)


class Setting(_Part):
    name: str
    value: Any = None


class NodeData(_Part):
    type_cls: str
    flow_type: Literal["operator", "resource"] | None = None
    label: str = ""
    parameters: list[Setting] | dict[str, Any] = Field(default_factory=list)


class FlowNode(_Part):
    id: str
    type: str = "operator"
    data: NodeData

    @property
    def is_resource(self) -> bool:
        return (self.data.flow_type or self.type) == "resource"

    @property
    def settings(self) -> dict[str, Any]:
        given = self.data.parameters
        return given if isinstance(given, dict) else {one.name: one.value for one in given if one.value is not None}


class FlowEdge(_Part):
    id: str = ""
    source: str
    target: str
    source_order: int = 0
    target_order: int = 0
    """The position among the target's inputs."""


class FlowData(_Part):
    nodes: list[FlowNode]
    edges: list[FlowEdge] = Field(default_factory=list)


class FlowPanel(_Part):
    name: str
    label: str = ""
    flow_category: str = "common"
    format_version: int = Field(FORMAT_VERSION, le=FORMAT_VERSION)
    variables: list[Setting] | None = None
    flow_data: FlowData
