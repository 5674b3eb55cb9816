"""From a local model's name to a GGUF file on disk."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from text2sql.base.events import Event, Listener
from text2sql.base.files import cache_dir, make_dir, user_path
from text2sql.errors import ConfigError, ModelError

PUBLISHED = "ggml-org/SmolLM3-3B-GGUF/SmolLM3-Q4_K_M.gguf"
CHECKPOINT = "HuggingFaceTB/SmolLM3-3B"
QUANTIZATIONS = ("Q4_K_M", "Q5_K_M", "Q6_K", "Q8_0")
HUB_NAME = re.compile(r"(?P<repo>\w[\w.-]*/\w[\w.-]*)(/(?P<file>(\w[\w.-]*/)*\w[\w.-]*\.gguf))?")


@dataclass(frozen=True)
class Weights:
    path: Path
    sources: tuple[str, ...] = ()
    """Hub names to try in order while `path` is missing."""

    @classmethod
    def named(cls, name: str, relative_to: Path = Path()) -> "Weights":
        """`local`, `local/<file>`, `local/<hub repo>` or `local/<hub repo>/<file>.gguf`."""
        if name == "local":
            return cls(cache_dir() / "models" / "SmolLM3-3B-Q4_K_M.gguf", (PUBLISHED, CHECKPOINT))
        source = name.removeprefix("local/")
        file = relative_to / user_path(source)
        if file.is_file():
            return cls(file.resolve())
        hub = HUB_NAME.fullmatch(source)
        if not hub or hub["repo"].endswith(".gguf"):
            raise ConfigError(
                f"The model '{name}' is neither a file ({file} does not exist) nor a hub repository "
                "such as local/OWNER/REPO."
            )
        return cls(cache_dir() / "models" / f"{source.removesuffix('.gguf').replace('/', '--')}.gguf", (source,))

    def ensure(self, listener: Listener, quantize: bool = True) -> Path:
        """Downloads the weights if need be. Without `quantize`, that last step is left for a later call."""
        if self.path.exists():
            return self.path
        from text2sql.llm.local.download import Unavailable

        make_dir(self.path.parent)
        lock = FileLock(self.path.with_suffix(".lock"))
        try:
            lock.acquire(timeout=0)
        except Timeout:
            listener(Event("notice", "Waiting for another process that is fetching this model."))
            lock.acquire()
        try:
            for source in self.sources:
                try:
                    if not self.path.exists() and not self._unquantized.exists():
                        self._fetch(source, listener)
                    break
                except Unavailable as error:
                    if source == self.sources[-1]:
                        raise
                    listener(Event("notice", f"{error} Trying the original weights."))
            if quantize and not self.path.exists():
                self._quantize(listener)
            if self.path.exists():
                shutil.rmtree(self._unquantized.parent, ignore_errors=True)
        except OSError as error:
            raise ModelError(f"Cannot store the model in {self.path.parent}: {error.strerror or error}.") from error
        finally:
            lock.release()
        return self.path

    def _fetch(self, source: str, listener: Listener) -> None:
        """Leaves either the weights, or a checkpoint as GGUF that is yet to be quantized."""
        from text2sql.llm.local.convert import write_gguf
        from text2sql.llm.local.download import list_files

        hub = HUB_NAME.fullmatch(source)
        assert hub
        repo, work = hub["repo"], self._unquantized.parent
        names = [hub["file"]] if hub["file"] else list_files(repo)
        if chosen := _choose_gguf(repo, names):
            download_all(repo, [chosen], work, listener)
            (work / Path(chosen).name).replace(self.path)
            return
        wanted = [name for name in names if "/" not in name and name.endswith((".json", ".jinja", ".safetensors"))]
        download_all(repo, wanted, work, listener, then_convert=True)
        listener(Event("progress", "Converting the model to GGUF"))
        write_gguf(work, work / "draft.gguf", repo)
        (work / "draft.gguf").replace(self._unquantized)

    def _quantize(self, listener: Listener) -> None:
        from text2sql.llm.local.convert import quantize

        draft = self._unquantized.with_name("draft.gguf")
        quantize(self._unquantized, draft, lambda *done: listener(Event("progress", "Quantizing the model", *done)))
        draft.replace(self.path)

    @property
    def _unquantized(self) -> Path:
        return self.path.with_suffix(".download") / "unquantized.gguf"


def _choose_gguf(repo: str, names: list[str]) -> str | None:
    """The file to take from a repository, or None for a checkpoint that we can convert."""
    files = [name for name in names if name.endswith(".gguf") and "mmproj" not in name and "-of-0" not in name]
    preferred = [name for level in QUANTIZATIONS for name in files if level in name.upper()]
    if preferred or len(files) == 1:
        return (preferred or files)[0]
    if files:
        raise ModelError(f"{repo} has several GGUF files. Name one, as in local/{repo}/{files[0]}.")
    if not re.match(r"HuggingFaceTB/SmolLM[23]", repo):
        raise ModelError(f"{repo} has no single-file GGUF, and only SmolLM checkpoints can be converted.")
    return None


def download_all(repo: str, names: list[str], work: Path, listener: Listener, then_convert: bool = False) -> None:
    from text2sql.llm.local.download import describe, download

    files = [describe(repo, name) for name in names if not (work / Path(name).name).exists()]
    if not files:
        return
    total = sum(file.size for file in files)
    need = total * 2.35 if then_convert else total  # The checkpoint, its GGUF copy and the quantized file.
    have = shutil.disk_usage(make_dir(work)).free + sum(part.stat().st_size for part in work.glob("*.part"))
    if have < need:
        raise ModelError(
            f"{repo} needs {need / 1e9:.1f} GB in {work.parent}, which has {have / 1e9:.1f} GB free. "
            "Free some space, or set TEXT2SQL_HOME to a folder on another disk."
        )
    listener(Event("notice", f"Downloading {repo} ({total / 1e6:,.0f} MB) from the Hugging Face hub to {work.parent}."))
    before = 0
    for file in files:

        def progress(size: int, before: int = before) -> None:
            listener(Event("progress", "Downloading the model", before + size, total))

        download(file, work / Path(file.name).name, progress)
        before += file.size
