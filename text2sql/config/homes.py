"""Which database something was stored for, also after its folder was renamed or it was given a namespace."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from text2sql.config.file import Config
from text2sql.config.namespaces import namespace_locations, namespace_options, sources_of
from text2sql.config.origin import Origin
from text2sql.db.connect import SEVERAL, URL, Location, locate, without_secrets
from text2sql.errors import ConfigError


class Home(NamedTuple):
    source: str
    """As `Origin` has it."""
    namespace: str = ""
    location: str = ""
    """The file or the server. It is empty for what an earlier release stored."""
    anchor: str = ""
    """Of a file: its name, and the inode of its folder, which renaming leaves as it is."""
    hides: bool = False

    @classmethod
    def of(cls, origin: Origin, config: Config) -> "Home":
        namespace = origin.db if origin.is_namespace else ""
        places = _locations(origin, config)
        options = namespace_options(namespace.partition("/")[0], config)
        hides = bool(options.allow or options.hide or (namespace and sources_of(namespace, config)))
        location, anchor = (SEVERAL.join(map(name, places)) for name in (_location, _anchor))
        return cls(origin.source, namespace, location, anchor, hides)

    @classmethod
    def from_text(cls, text: str) -> "Home":
        return cls(*json.loads(text))

    def as_text(self) -> str:
        return json.dumps(self)

    def claim_to(self, stored: "Home") -> int:
        """How surely what was stored belongs here, or 0. A namespace that hides takes over nothing of another."""
        if not stored.location:
            return 3 if stored.source == self.source else int(stored.source == self.location and not self.hides)
        if stored.location != self.location and stored.anchor != self.anchor:
            return 0
        if stored.namespace == self.namespace:
            return 3 if stored.source == self.source else 2
        return int(not self.hides)


def _locations(origin: Origin, config: Config) -> list[Location]:
    name, _, member = origin.db.partition("/")
    with suppress(ConfigError):  # It is reported once the namespace is used.
        if origin.is_namespace and (sources := sources_of(name, config)):
            own = (
                one.value["uri"] if isinstance(one.value, dict) and "uri" in one.value else one
                for one in sources.values()
            )
            return [locate(one.text("A source"), one.folder) for one in own if isinstance(one.value, str)] or [
                origin.db
            ]
        if origin.is_namespace:
            found = namespace_locations(name, config)
            return [found.get(member) or found[min(found)]]
    return [Path(one) if Path(one).is_absolute() and not URL.match(one) else one for one in origin.db.split(SEVERAL)]


def _location(place: Location) -> str:
    """Another account or other options lead to the same database."""
    return str(place) if isinstance(place, Path) else re.sub(r"(?<=//)[^/]*@|\?.*", "", without_secrets(place))


def _anchor(place: Location) -> str:
    with suppress(OSError):
        if isinstance(place, Path):
            folder = place.parent.stat()
            return f"{folder.st_dev}:{folder.st_ino}/{place.name}"
    return _location(place)
