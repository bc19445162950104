"""Source files: from the cache, else the mirror, else their pinned addresses; always checked by hash."""

import os
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .files import InputError, listing

_TIMEOUT_SECONDS = 20


@dataclass(frozen=True)
class SourceFile:
    name: str
    url: str
    sha256: str


def cache_folder() -> Path:
    import pooch

    return Path(os.environ.get("BAGBENCH_CACHE") or pooch.os_cache("bagbench")).expanduser()


def fetch(source: SourceFile) -> Path:
    """The path of a verified copy. pooch puts a file in the cache only once its hash is right."""
    import pooch

    pooch.get_logger().setLevel("ERROR")
    addresses = [source.url]
    if mirror := os.environ.get("BAGBENCH_MIRROR"):
        is_url = mirror.startswith(("http://", "https://"))
        folder = Path(mirror.removeprefix("file://")).expanduser()
        addresses.insert(0, f"{mirror.rstrip('/')}/{quote(source.name)}" if is_url else str(folder / source.name))
    failures = []
    for address in addresses:
        downloader: Any = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS) if "://" in address else _copy
        try:
            return Path(pooch.retrieve(address, source.sha256, source.name, cache_folder(), downloader=downloader))
        except ValueError:
            failures.append(f"{address} is cut off or corrupt (its SHA-256 is wrong)")
        except OSError as error:  # includes the errors of requests
            failures.append(f"{address} could not be fetched ({error.strerror or type(error).__name__})")
    raise InputError(
        f"{source.name} is not available: {'; '.join(failures)}. Connect to the internet, or put the file in "
        f"a folder and set BAGBENCH_MIRROR to it. The cache, {cache_folder()}, must be writable (BAGBENCH_CACHE)."
    )


def fetch_all(sources: Iterable[SourceFile]) -> None:
    """Fetch every file; after a few failures, stop waiting on a network that is not there."""
    failed: dict[str, InputError] = {}
    for source in dict.fromkeys(sources):
        if len(failed) == 3:
            break
        try:
            fetch(source)
        except InputError as error:
            failed[source.name] = error
    if failed:
        first, *others = failed
        also = f" Also missing: {listing(others)}{', and perhaps more' * (len(failed) == 3)}." if others else ""
        raise InputError(f"{failed[first]}{also} To go on without them, choose others with --datasets.")


def _copy(address: str, output_file: str, _pooch: object) -> None:
    shutil.copyfile(address, output_file)
