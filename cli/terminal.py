"""Printing, without loading the library before a command needs it."""

import json
from typing import Any


def say(*lines: object, is_aside: bool = False) -> None:
    from ..data import files

    files.say(*lines, is_aside=is_aside)


def print_json(content: Any) -> None:
    print(json.dumps(content, indent=1, allow_nan=False))
