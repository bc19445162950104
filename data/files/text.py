"""A file's bytes as text."""

import gzip
import lzma
from pathlib import Path
from typing import Any

from .errors import InputError
from .grid import MAX_BYTES, check_bytes


def read_text(path: Path, encoding: str | None = None) -> str:
    """Without an `encoding`: what a byte-order mark says, or else UTF-8, or else Windows-1252."""
    # It tries the encodings in this order. Libraries that guess from the letters garble some valid UTF-8 tables.
    from bs4.dammit import UnicodeDammit

    opener: Any = {".gz": gzip.open, ".xz": lzma.open}.get(path.suffix.lower(), open)
    try:
        with opener(path, "rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except (OSError, EOFError, lzma.LZMAError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot be read ({reason}). Check the path and the file.") from None
    check_bytes(path, len(raw))
    if not raw:
        return ""  # which UnicodeDammit takes for a failure
    try:
        text = (
            raw.decode(encoding) if encoding else UnicodeDammit(raw, user_encodings=["utf-8", "cp1252"]).unicode_markup
        )
    except LookupError:
        raise InputError(f"{path}: there is no encoding '{encoding}'. Give one such as utf-8 or cp1252.") from None
    except UnicodeError as error:
        raise InputError(f"{path}: is not {encoding} ({error}). Give another --encoding.") from None
    if text is None or "\0" in text:
        raise InputError(f"{path}: is not text in an encoding we know. Save it as UTF-8, or give --encoding.")
    return text.lstrip("\ufeff")
