"""From a study's name or file to a checked study, with what it extends merged in."""

import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ...data.catalog import catalog, find_entry
from ...data.files import InputError, did_you_mean, listing, read_text
from ...data.matrices import is_matrix
from .dataset_entries import as_entries, spelled_out
from .methods import Method
from .schema import DatasetSpec, Study
from .study_errors import describe

BUILT_IN = {path.stem: path for path in (Path(__file__).parents[1] / "studies").glob("*.toml")}
REFERENCE = Path(__file__).parents[1] / "reference"
SHIPPED_RUNS = {"paper": REFERENCE, "classic": REFERENCE / "classic"}
PATH_KEYS = ("path", "features", "split_folder")  # of a dataset
_IN_PYTHON = Path("study")  # stands for the file of a study that has none, in the current folder


def load_study(
    source: str | PathLike[str] | Mapping[str, Any] | Study,
    datasets: Any = None,
    methods: Sequence[str] | Mapping[str, Any] | None = None,
    reuse: Sequence[str | PathLike[str]] = (),
    **protocol: Any,
) -> Study:
    """A built-in study, a TOML file or its content, with these `datasets` and `methods` and `protocol` keys."""
    if isinstance(source, str | PathLike):
        study = _read(_locate(str(source), Path()), ())
    else:
        study = _completed(
            source.copied() if isinstance(source, Study) else _validated(source, _IN_PYTHON), _IN_PYTHON, ()
        )
        source = str(_IN_PYTHON)
    study.n_declared = len(study.datasets)
    if datasets is not None and (entries := as_entries(datasets)):
        _replace_datasets(study, entries)
    if isinstance(methods, Mapping):
        study.methods = _validated({"methods": dict(methods)}, _IN_PYTHON).methods
    elif methods:
        study.methods = _pick("--methods", [methods] if isinstance(methods, str) else methods, study.methods)
    if not study.datasets or not study.methods:
        raise InputError(f'{source}: needs `datasets` and a [methods.NAME] table. Add them, or extends = "paper".')
    changes = {key: value for key, value in protocol.items() if value is not None}
    study.protocol = _validated({"protocol": study.protocol.given() | changes}, _IN_PYTHON).protocol
    if "preprocess" in changes or study.protocol.preprocess == "train":
        study.cautions = []
    study.reuse += [str(SHIPPED_RUNS.get(str(run), run)) for run in ([reuse] if isinstance(reuse, str) else reuse)]
    for name, spec in study.methods.items():
        try:
            Method.of(name, spec).check()
        except InputError as error:
            raise InputError(f"{source}: methods.{name}: {error}") from None
    return study


def _replace_datasets(study: Study, wanted: Sequence[Any]) -> None:
    known = {name: DatasetSpec(name=name) for name in [*catalog(), "sival"]}
    known |= {str(spec.name): spec for spec in study.datasets}
    picked = _pick("--datasets", [name for name in wanted if isinstance(name, str)], known)
    own = _validated({"datasets": [entry for entry in wanted if not isinstance(entry, str)]}, _IN_PYTHON).datasets
    study.datasets = [*picked.values(), *own]
    _name_datasets(_IN_PYTHON, own, study.datasets)
    if own:
        _leave_the_parents_data(study, [])


def _leave_the_parents_data(study: Study, own_notes: list[str]) -> None:
    """A study's notes are about its own datasets, and so is its choice to preprocess them whole."""
    study.notes = own_notes
    if study.protocol.preprocess == "all":
        study.cautions = [
            "Preprocessing sees the test bags, though not their labels, as the study that this one builds on has "
            'preprocess = "all". Set preprocess to "train" to prevent that, or to "all" to confirm it.'
        ]


def _pick(option: str, wanted: Sequence[str], known: dict[str, Any]) -> dict[str, Any]:
    spelling = {name.lower(): name for name in known} | {name: name for name in known}
    for name in wanted:
        if name not in spelling and name.lower() not in spelling:
            raise InputError(
                f"{option}: '{name}' is unknown.{did_you_mean(name, known)} Choose from: {listing(known)}."
            )
    names = [spelling.get(name) or spelling[name.lower()] for name in wanted]
    return {name: known[name] for name in names}


def _locate(source: str, folder: Path) -> Path:
    path = BUILT_IN.get(source, folder / source)
    if not path.is_file():
        hint = did_you_mean(source, [*BUILT_IN, *map(str, path.parent.glob("*.toml"))])
        raise InputError(f"There is no study '{source}'.{hint} Give {', '.join(sorted(BUILT_IN))} or a TOML file.")
    return path


def _read(path: Path, children: tuple[Path, ...]) -> Study:
    if path.resolve() in children:
        raise InputError(f"{path}: extends itself. Break the circle.")
    try:
        content = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: is not valid TOML: {error}. Correct that line.") from None
    return _completed(_validated(content, path), path, children)


def _validated(content: Mapping[str, Any], path: Path) -> Study:
    given = content.get("datasets")
    if isinstance(given, list | tuple) or (path == _IN_PYTHON and (isinstance(given, Mapping) or is_matrix(given))):
        content = {**content, "datasets": spelled_out(as_entries(given), path.parent)}
    try:
        return Study.model_validate(dict(content))
    except ValidationError as error:
        raise InputError(f"{path}: {describe(error)}") from None


def _completed(study: Study, path: Path, children: tuple[Path, ...]) -> Study:
    """With its paths made whole, and what it extends merged in."""
    study.title = study.title or path.stem
    study.reuse = [str(SHIPPED_RUNS.get(run, path.parent / run)) for run in study.reuse]
    for method in study.methods.values():
        method.folder = method.folder or str(path.parent.resolve())
    _name_datasets(path, study.datasets, study.datasets)
    own_claims, own_methods, own_published = study.claims, study.methods, study.published
    if study.extends:
        study = _merged(_read(_locate(study.extends, path.parent), (*children, path.resolve())), study)
        study.extends = None  # so that a loaded study can be given again
    known = [*(str(spec.name) for spec in study.datasets), *catalog(), "sival"]
    for method, spec in own_methods.items():
        named = [name for override in spec.overrides for name in override.datasets]
        _check_known(f"{path}: methods.{method}.overrides", "dataset", named, known)
    for claim in own_claims:
        claim.among = claim.among or list(study.methods)
        named = [*claim.among, *(name for check in claim.checks for name in check.methods)]
        _check_known(f"{path}: claims", "method", named, list(study.methods))
    for published in own_published:
        _check_known(f"{path}: published", "method", list(published.scores), list(study.methods))
        _check_known(
            f"{path}: published", "dataset", [name for own in published.scores.values() for name in own], known
        )
    return study


def _check_known(place: str, kind: str, names: list[str], known: list[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"{place}: '{name}' is not a {kind} of the study.{did_you_mean(name, known)}")


def _name_datasets(path: Path, specs: list[DatasetSpec], among: list[DatasetSpec]) -> None:
    for spec in (spec for spec in specs if spec.cohorts):
        _name_datasets(path, spec.cohorts, spec.cohorts)
    for spec in (spec for spec in specs if spec.data is None):
        if spec.path:
            spec.name = spec.name or Path(spec.path).stem
            for key in (key for key in PATH_KEYS if getattr(spec, key)):
                setattr(spec, key, str(path.parent / Path(getattr(spec, key)).expanduser()))
        elif spec.generator:
            spec.name = spec.name or spec.generator
        elif entry := find_entry(str(spec.name)):
            spec.name = entry.name
        else:
            hint = did_you_mean(str(spec.name), [*catalog(), *(file.name for file in path.parent.glob("*"))])
            raise InputError(f"{path}: datasets: '{spec.name}' is neither in the catalog nor a file there.{hint}")
    for name, count in Counter(spec.name for spec in among).items():
        if count > 1:
            raise InputError(f"{path}: datasets: {count} are called '{name}'. Give each its own `name`.")


def _merged(parent: Study, child: Study) -> Study:
    """Methods, claims, published figures, notes and reuse add up; protocol keys and datasets replace."""
    changes = {key: getattr(child, key) for key in child.model_fields_set}
    changes |= {key: getattr(parent, key) + getattr(child, key) for key in ("claims", "published", "notes", "reuse")}
    changes["methods"] = parent.methods | child.methods
    changes["protocol"] = parent.protocol.model_copy(update=child.protocol.given())
    study, known = parent.model_copy(update=changes), {spec.name for spec in parent.datasets}
    if known and any(spec.name not in known or spec.path or spec.data is not None for spec in child.datasets):
        _leave_the_parents_data(study, child.notes)
    if "preprocess" in child.protocol.model_fields_set:
        study.cautions = []
    return study
