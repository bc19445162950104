"""Users' own modules: found beside the study file, fingerprinted, and carried to workers as text."""

import ast
import atexit
import importlib
import importlib.metadata
import pickle
import re
import shutil
import sys
import sysconfig
import tempfile
import traceback
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, reduce
from importlib.machinery import PathFinder
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

from ...data.files import InputError, did_you_mean
from .objects import Packed

_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
_MOST_FILES = 1000
_imported: dict[str, bytes] = {}  # the sources that this process has from the last method it built
_roots: list[str] = []  # and what was added to its path for them


def split_reference(reference: str) -> tuple[Path, str, str]:
    """'dir/file.py:name', 'module:name' or 'module.name' as its folder, module and attribute."""
    module, _, attribute = reference.rpartition(":" if ":" in reference else ".")
    if not module or reference.endswith(".py"):
        raise InputError(f"'{reference}' does not say what to import. Write it as 'file.py:name' or 'module:name'.")
    return (
        (Path(module).parent, Path(module).stem, attribute) if module.endswith(".py") else (Path(), module, attribute)
    )


@dataclass
class UserCode:
    sources: dict[str, bytes] = field(default_factory=dict)  # by path under one of `roots`
    roots: list[str] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)  # of installed packages that a study names
    libraries: dict[str, str] = field(default_factory=dict)  # and the versions of those that the sources import
    objects: dict[str, bytes] = field(default_factory=dict)  # pickled, by reference
    _seen: set[str] = field(default_factory=set)

    def add(self, reference: str, folder: Path) -> None:
        subfolder, module, _ = split_reference(reference)
        top = module.split(".")[0]
        self._collect(top, folder / subfolder)
        if top != "bagbench" and not self._has(top):
            self.versions[top] = _installed_version(top)

    def add_object(self, packed: Packed) -> None:
        self.objects[packed.reference] = packed.pickled
        for top in sorted(packed.modules):
            self._collect(top, None)

    def _has(self, top: str) -> bool:
        return any(_top_name(path) == top for path in self.sources)

    def _collect(self, top: str, folder: Path | None) -> None:
        """Take in a module or package that is not an installed library, and those it imports."""
        if not top or top in ("bagbench", "__main__") or not (place := _place_of(top, folder)):
            return
        if str(place) in self._seen:
            return
        self._seen.add(str(place))
        if _is_library(place):
            if version := _installed_version(top):
                self.libraries[top] = version
            return
        files = list(islice(place.rglob("*.py"), _MOST_FILES + 1)) if place.is_dir() else [place]
        if len(files) > _MOST_FILES:
            raise InputError(
                f"{place}: has over {_MOST_FILES:,} Python files to carry to workers. Install it with pip."
            )
        found = {file.relative_to(place.parent).as_posix(): file.read_bytes() for file in sorted(files)}
        if self._has(top) and any(self.sources.get(path) != source for path, source in found.items()):
            raise InputError(f"{place}: this method uses another file of that name too. Rename one of them.")
        self.sources |= found
        if str(place.parent) not in self.roots:
            self.roots.append(str(place.parent))
        for source in found.values():
            for imported in _imports(source):
                self._collect(imported, folder)

    def resolve(self, reference: str) -> Any:
        self.install()
        if reference in self.objects:
            return pickle.loads(self.objects[reference])
        _, module_name, attribute = split_reference(reference)
        try:
            module = importlib.import_module(module_name)
        except (Exception, SystemExit) as error:
            raise InputError(f"'{reference}' cannot be imported: {describe_failure(error)}. Fix that first.") from None
        try:
            return reduce(getattr, attribute.split("."), module)
        except AttributeError:
            raise InputError(f"{module_name} has no '{attribute}'.{did_you_mean(attribute, dir(module))}") from None

    def install(self) -> None:
        """Import from the user's folders if they hold this very code, and otherwise from a copy."""
        if not self.sources or _imported == self.sources:
            return
        roots = self.roots
        if not all(any(_holds(Path(root) / path, source) for root in roots) for path, source in self.sources.items()):
            roots = [tempfile.mkdtemp(prefix="bagbench-")]
            atexit.register(shutil.rmtree, roots[0], ignore_errors=True)
            for path, source in self.sources.items():
                (Path(roots[0]) / path).parent.mkdir(parents=True, exist_ok=True)
                (Path(roots[0]) / path).write_bytes(source)
        tops = set(map(_top_name, self.sources))
        # Modules that were imported for another method may hold on to one that is now replaced.
        for name in [name for name in sys.modules if name.split(".")[0] in {*tops, *map(_top_name, _imported)}]:
            del sys.modules[name]
        own_path = [entry for entry in sys.path if entry not in _roots]
        sys.path[:] = [*roots, *(entry for entry in own_path if entry not in roots)]
        _roots[:] = [root for root in roots if root not in own_path]
        _imported.clear()
        sys.dont_write_bytecode = True  # Python's cache misses an edit of equal length within a second
        importlib.invalidate_caches()
        _imported.update(self.sources)


def describe_failure(error: BaseException) -> str:
    """One line: the error, and the last place in the user's code that it passed through."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if any(map(f.filename.endswith, _imported))]
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {' '.join(str(error).split())[:400]}{place}"


def _top_name(path: str) -> str:
    return path.split("/")[0].split(".")[0]


def _holds(path: Path, source: bytes) -> bool:
    return path.is_file() and path.read_bytes() == source


def _place_of(top: str, folder: Path | None) -> Path | None:
    """The file or folder of a module: beside the study, or else on this process's own path."""
    importlib.invalidate_caches()
    beside = PathFinder.find_spec(top, [str(folder)]) if folder else None
    spec = beside if beside and beside.origin else None
    if not spec:
        spec = PathFinder.find_spec(top, [entry for entry in sys.path if entry not in _roots])
    if not spec and top not in map(_top_name, _imported):
        with suppress(ValueError):  # an editable install has a finder of its own
            spec = find_spec(top)
    if not (spec := spec or beside):
        return None
    place = Path(next(iter(spec.submodule_search_locations or [spec.origin or ""])))
    return place if place.is_absolute() else None


def _is_library(path: Path) -> bool:
    if _LIBRARY_FOLDERS & set(path.parts) or path.is_relative_to(sysconfig.get_path("stdlib")):
        return True
    # As `pip install --target` leaves it, in a folder on PYTHONPATH.
    records = (record.read_text(encoding="utf-8") for record in path.parent.glob("*.dist-info/RECORD"))
    return any(re.search(rf"^{re.escape(path.name)}[/,]", record, re.MULTILINE) for record in records)


@cache
def _distributions(path: tuple[str, ...]) -> Mapping[str, list[str]]:
    """Slow, so it is asked once for each `sys.path`."""
    return importlib.metadata.packages_distributions()


def _installed_version(top: str) -> str:
    names = _distributions(tuple(entry for entry in sys.path if entry not in _roots)).get(top, [])
    return ",".join(map(importlib.metadata.version, sorted(names)))


def _imports(source: bytes) -> Iterator[str]:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return  # importing it will say where
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.split(".")[0]
