"""The syntax of Weka's ARFF, and of KEEL's dialect of it: attributes, and dense or sparse rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..files import InputError

_QUOTED = r"""'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*\""""
_WORD = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")
_WORDS_TO_COMMA = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+(?: +[^\s,{{}}%]+)*")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


@dataclass
class Attribute:
    name: str
    kind: str  # numeric, nominal, string or relational
    values: list[str] = field(default_factory=list)  # of a nominal one
    inner: list["Attribute"] = field(default_factory=list)  # of a relational one


@dataclass
class Arff:
    attributes: list[Attribute] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)  # KEEL's
    outputs: list[str] = field(default_factory=list)
    lines: list[tuple[int, str]] = field(default_factory=list)  # of data, with their numbers


def _words(text: str, pattern: re.Pattern[str] = _WORD) -> list[str]:
    return [word for word in pattern.findall(text) if not word.startswith("%")]


def _unquoted(word: str) -> str:
    if len(word) < 2 or word[0] not in "'\"":
        return word
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), word[1:-1])


def _listed(text: str) -> list[str]:
    words = _words(text, _WORDS_TO_COMMA if "," in text else _WORD)
    return [_unquoted(word) for word in words if word not in "{}"]


def _attribute(name: str, declaration: str) -> Attribute:
    if declaration.startswith("{"):
        return Attribute(name, "nominal", _listed(declaration))
    kind = declaration.lower()
    if kind.startswith("relational"):
        return Attribute(name, "relational")
    return Attribute(name, "string" if kind.startswith(("string", "date")) else "numeric")


def _content(text: str) -> Iterator[tuple[int, str]]:
    lines = enumerate(map(str.strip, text.splitlines()), 1)
    return ((number, line) for number, line in lines if line and not line.startswith("%"))


def parse_arff(path: Path, text: str) -> Arff:
    arff, lines = Arff(), _content(text)
    declared = arff.attributes
    for _, line in lines:
        keyword, *rest = line.split(maxsplit=1)
        if match := _ATTRIBUTE.match(line):
            declared.append(_attribute(_unquoted(match[1]), match[2]))
            if declared[-1].kind == "relational":
                declared = declared[-1].inner
        elif keyword.lower() == "@end":
            declared = arff.attributes
        elif keyword.lower() in ("@input", "@inputs", "@output", "@outputs"):
            (arff.inputs if keyword.lower().startswith("@in") else arff.outputs).extend(_listed("".join(rest)))
        elif keyword.lower().startswith("@data"):
            arff.lines = list(lines)
    if not arff.lines or len(arff.attributes) < 2:
        raise InputError(f"{path}: has no @attribute lines or no rows after @data. Check that it is whole.")
    known = {attribute.name for attribute in arff.attributes}
    arff.inputs = [name if name in known else name.split()[0] for name in arff.inputs]  # some repeat the type
    return arff


def parse_row(line: str, attributes: list[Attribute], place: str) -> tuple[list[str], bool]:
    """A value for each attribute, and whether the row has a weight other than 1."""
    n_values = 0
    for pattern in (_WORD, _WORDS_TO_COMMA):  # KEEL leaves values with spaces unquoted
        words, is_weighted = _words(line, pattern), False
        if len(words) > 3 and (words[-3], words[-1]) == ("{", "}"):
            words, is_weighted = words[:-3], not re.fullmatch(r"1(\.0*)?", words[-2])
        if words[:1] == ["{"]:
            return _sparse_row(words, attributes, place), is_weighted
        if len(words) == len(attributes):
            return list(map(_unquoted, words)), is_weighted
        n_values = n_values or len(words)
    raise InputError(
        f"{place}: has {n_values} of {len(attributes)} values. Correct it; a missing value is written as ?."
    )


def _sparse_row(words: list[str], attributes: list[Attribute], place: str) -> list[str]:
    """What is left out is 0, which for a nominal attribute is its first value."""
    row = [own.values[0] if own.values else "0" if own.kind == "numeric" else "?" for own in attributes]
    indices, values = words[1:-1:2], words[2:-1:2]
    if words[-1] != "}" or len(indices) != len(values) or not all(i.isdecimal() and int(i) < len(row) for i in indices):
        raise InputError(f"{place}: expected {{index value, ...}}, with indices from 0 to {len(row) - 1}. Correct it.")
    for index, value in zip(indices, values, strict=True):
        row[int(index)] = _unquoted(value)
    return row
