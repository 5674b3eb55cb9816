"""Files from the Hugging Face hub.

The hub's client discards a partial file when its process ends. These files are gigabytes, so we
keep the part and ask for the rest.
"""

import hashlib
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import httpx
from huggingface_hub import get_hf_file_metadata, hf_hub_url, list_repo_files
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from text2sql.errors import ModelError

TRIES = 5


class Unavailable(ModelError):
    """The hub does not serve this repository or file to us."""


@dataclass(frozen=True)
class HubFile:
    name: str
    url: str
    size: int
    etag: str


def list_files(repo: str) -> list[str]:
    try:
        return list_repo_files(repo)
    except Exception as error:  # The client raises its own errors, its transport's and ValueError.
        raise Unavailable(f"Cannot list {repo} on the Hugging Face hub: {_reason(error)}") from error


def describe(repo: str, name: str) -> HubFile:
    url = hf_hub_url(repo, name)
    try:
        found = get_hf_file_metadata(url, timeout=30)
    except Exception as error:
        raise Unavailable(f"Cannot get {repo}/{name} from the Hugging Face hub: {_reason(error)}") from error
    return HubFile(name, url, found.size or 0, found.etag or "")


def download(file: HubFile, target: Path, progress: Callable[[int], None]) -> None:
    """Fetches what is still missing of `file`. `progress` gets the bytes that are on disk."""
    if target.exists():
        return
    # The etag in the name keeps a part of an older revision from being continued.
    part = target.with_name(f"{target.name}.{re.sub(r'[^0-9a-zA-Z]', '', file.etag)[:16]}.part")
    part.touch()
    failures = 0
    while (before := part.stat().st_size) < file.size or not file.size:
        try:
            _append(file, part, progress)
            reason = "the connection closed early"
            if not file.size:
                break
        except httpx.HTTPError as error:
            reason = _reason(error)
        if part.stat().st_size <= before:
            failures += 1
            if failures == TRIES:
                raise ModelError(
                    f"The download of {file.name} from {urlsplit(file.url).hostname} stopped: {reason}. "
                    "Run the command again to continue it."
                )
            time.sleep(0.25 * 2**failures)
    if not _is_whole(file, part):
        part.unlink()
        raise ModelError(f"{file.name} arrived damaged and was removed. Run the command again.")
    part.replace(target)


def _append(file: HubFile, part: Path, progress: Callable[[int], None]) -> None:
    headers = {**build_hf_headers(), "Accept-Encoding": "identity"}
    if have := part.stat().st_size:
        headers["Range"] = f"bytes={have}-"
    with httpx.stream("GET", file.url, headers=headers, follow_redirects=True, timeout=120) as response:
        response.raise_for_status()
        with part.open("ab" if response.status_code == httpx.codes.PARTIAL_CONTENT else "wb") as out:
            for chunk in response.iter_bytes():
                out.write(chunk)
                progress(out.tell())


def _is_whole(file: HubFile, part: Path) -> bool:
    if not re.fullmatch("[0-9a-f]{64}", file.etag):  # Only large files have their SHA-256 as the etag.
        return file.size in (0, part.stat().st_size)
    with part.open("rb") as data:
        return hashlib.file_digest(data, "sha256").hexdigest() == file.etag


def _reason(error: Exception) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0]
