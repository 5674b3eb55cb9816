"""The page's own files, and Vega from the vl-convert package."""

import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, HTTPException, Response

from text2sql.base.files import cache_dir, make_dir, write_text
from text2sql.errors import ConfigError

FOLDER = Path(__file__).parent.parent / "page"
MEDIA = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".html": "text/html"}
BUNDLE = "import sys, vl_convert; sys.stdout.buffer.write(vl_convert.javascript_bundle().encode())"
WHOLE = "\n// end\n"

_bundling = threading.Lock()


def page_routes() -> APIRouter:
    router = APIRouter(include_in_schema=False)
    files = {file.name: file for file in FOLDER.iterdir() if file.suffix in MEDIA}

    @router.get("/page/vega.js")
    def vega() -> Response:
        with _bundling:
            return Response(_vega(), media_type=MEDIA[".js"], headers={"Cache-Control": "max-age=86400"})

    @router.get("/page/{name}")
    def file(name: str) -> Response:
        if name not in files:
            raise HTTPException(404, "The page has no such file.")
        return Response(files[name].read_bytes(), media_type=MEDIA[files[name].suffix])

    @router.get("/")
    def index() -> Response:
        return file("index.html")

    return router


@cache
def _vega() -> str:
    """Bundling takes seconds and holds the interpreter's lock, so another process does it, once."""
    path = cache_dir() / "page" / f"vega-{version('vl-convert-python')}.js"
    with suppress(OSError, ValueError):
        if (kept := path.read_text(encoding="utf-8")).endswith(WHOLE):
            return kept
    script = (
        subprocess.run([sys.executable, "-P", "-c", BUNDLE], capture_output=True, check=True).stdout.decode() + WHOLE
    )
    with suppress(OSError, ConfigError):
        write_text(make_dir(path.parent) / path.name, script)
    return script
