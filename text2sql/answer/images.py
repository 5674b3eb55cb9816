"""A chart as a file."""

import json
import shutil
import subprocess
from pathlib import Path
from typing import Any

from text2sql.base.files import make_dir, replacing
from text2sql.errors import ConfigError

SUFFIXES = (".svg", ".png", ".pdf", ".html", ".json")
LAST_CYRILLIC = 0x4FF
"""The font that comes with the renderer goes that far."""


def check_chart_path(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise ConfigError(f"A chart's file must end in one of {', '.join(SUFFIXES)}, and {path.name} does not.")
    make_dir(path.parent)


def write_chart(path: Path, spec: dict[str, Any]) -> str:
    """Returns a warning, if there is one."""
    check_chart_path(path)
    content = _drawn(spec, path.suffix.lower())
    with replacing(path) as draft:
        draft.write_bytes(content if isinstance(content, bytes) else content.encode())
    if path.suffix.lower() in (".png", ".pdf") and (letter := _without_font(spec)):
        return (
            f"No font here has {letter}, so such letters are empty boxes in {path.name}. Install one, or write an SVG."
        )
    return ""


def _without_font(spec: dict[str, Any]) -> str:
    """A letter that cannot be drawn. Only fontconfig can tell, so elsewhere none is found."""
    letters = {
        letter for letter in json.dumps(spec, ensure_ascii=False) if letter.isalpha() and ord(letter) > LAST_CYRILLIC
    }
    for letter in {ord(one) >> 12: one for one in letters}.values() if shutil.which("fc-list") else ():
        if not subprocess.run(["fc-list", f":charset={ord(letter):x}"], capture_output=True).stdout:
            return letter
    return ""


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
