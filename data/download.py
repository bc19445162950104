"""Source files: from the cache, else the mirror, else their pinned addresses; always checked by hash."""

import hashlib
import os
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote
from uuid import uuid4

from .files import InputError, listing

_TIMEOUT_SECONDS = 20
_RETRIES, _BACKOFF_SECONDS = 4, 1.0  # 14 s of waiting in all


@dataclass(frozen=True)
class SourceFile:
    name: str
    url: str
    sha256: str


def cache_folder() -> Path:
    from platformdirs import user_cache_dir

    return Path(os.environ.get("BAGBENCH_CACHE") or user_cache_dir("bagbench")).expanduser()


def fetch(source: SourceFile) -> Path:
    """The path of a verified copy."""
    addresses = [source.url]
    if mirror := os.environ.get("BAGBENCH_MIRROR"):
        is_url = mirror.startswith(("http://", "https://"))
        folder = Path(mirror.removeprefix("file://")).expanduser()
        addresses.insert(0, f"{mirror.rstrip('/')}/{quote(source.name)}" if is_url else str(folder / source.name))
    failures = []
    for address in addresses:
        try:
            if _is_cached(source) or _add_to_cache(source, address):
                return (cache_folder() / source.name).resolve()
            failures.append(f"{address} is cut off or corrupt (its SHA-256 is wrong)")
        except OSError as error:  # includes the errors of requests
            failures.append(f"{address} could not be fetched ({_cause(error)})")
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


def _is_cached(source: SourceFile) -> bool:
    path = cache_folder() / source.name
    return path.is_file() and _sha256(path) == source.sha256


def _add_to_cache(source: SourceFile, address: str) -> bool:
    """Whether the file at the address was the right one. It takes its name in the cache only then."""
    cache_folder().mkdir(parents=True, exist_ok=True)
    draft = cache_folder() / f".{uuid4().hex}.part"
    try:
        if "://" in address:
            _download(address, draft)
        else:
            shutil.copyfile(address, draft)
        is_right = _sha256(draft) == source.sha256
        if is_right:
            draft.replace(cache_folder() / source.name)
        return is_right
    finally:
        draft.unlink(missing_ok=True)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _download(address: str, path: Path) -> None:
    import requests
    from requests.adapters import HTTPAdapter
    from urllib3.exceptions import HTTPError
    from urllib3.util import Retry

    # Only a server that answers is asked again. Its Retry-After could be hours, so the waits are ours.
    retry = Retry(
        status=_RETRIES, connect=0, read=0, other=0, status_forcelist=[429, *range(500, 600)],
        backoff_factor=_BACKOFF_SECONDS, respect_retry_after_header=False, raise_on_status=False,
    )  # fmt: skip
    with requests.Session() as session, path.open("wb") as file:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        try:
            response = session.get(address, stream=True, timeout=_TIMEOUT_SECONDS)
        except HTTPError as error:  # requests lets a malformed proxy's through
            raise requests.exceptions.InvalidURL(error) from None
        response.raise_for_status()
        file.writelines(response.iter_content(1 << 16))


def _cause(error: OSError) -> str:
    from requests import exceptions

    if isinstance(error, exceptions.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code} {error.response.reason}"
    causes = {
        (exceptions.ProxyError, exceptions.InvalidProxyURL): "the proxy failed; check HTTPS_PROXY and HTTP_PROXY",
        (
            exceptions.InvalidURL,
            exceptions.InvalidSchema,
        ): "that address or the proxy's is malformed; check HTTPS_PROXY",
        (exceptions.SSLError,): "its certificate was not accepted; behind a proxy, set REQUESTS_CA_BUNDLE",
        (exceptions.Timeout,): f"no answer in {_TIMEOUT_SECONDS} s",
        (exceptions.ChunkedEncodingError,): "the download was cut off",
        (exceptions.ConnectionError,): "no connection",
    }
    return next((text for kinds, text in causes.items() if isinstance(error, kinds)), error.strerror or repr(error))
