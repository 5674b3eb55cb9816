"""A chart as a file."""

import json
from pathlib import Path
from typing import Any

from text2sql.base.files import make_dir, replacing
from text2sql.errors import ConfigError

SUFFIXES = (".svg", ".png", ".pdf", ".html", ".json")


def check_chart_path(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise ConfigError(f"A chart's file must end in one of {', '.join(SUFFIXES)}, and {path.name} does not.")
    make_dir(path.parent)


def write_chart(path: Path, spec: dict[str, Any]) -> None:
    check_chart_path(path)
    content = _drawn(spec, path.suffix.lower())
    with replacing(path) as draft:
        draft.write_bytes(content if isinstance(content, bytes) else content.encode())


def _drawn(spec: dict[str, Any], suffix: str) -> str | bytes:
    if suffix == ".json":
        return json.dumps(spec, indent=1)
    import vl_convert

    svg = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
    if suffix == ".html":
        return f'<!doctype html><meta charset="utf-8"><title>Chart</title>{svg}'
    if suffix == ".svg":
        return svg
    return vl_convert.svg_to_png(svg, 2) if suffix == ".png" else vl_convert.svg_to_pdf(svg)
