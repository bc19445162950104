"""What a user may change in a table after it is read: the names of methods and metrics, and which cost counts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...data.files import InputError, counted, did_you_mean, listing
from ...data.files.run_format import Manifest
from ..model import Costs, Notice, ScoreTable


def renamed(table: ScoreTable, given: Mapping[str, str] | Sequence[str] | str) -> ScoreTable:
    """`given` is a mapping, or texts of the form OLD=NEW."""
    known = [*table.methods, *table.measures]
    texts = [given] if isinstance(given, str) else given
    names = dict(given) if isinstance(given, Mapping) else dict(_parted(text, known) for text in texts)
    for old in names.keys() - set(known):
        raise InputError(
            f"--rename: '{old}' is neither a method nor a metric.{did_you_mean(old, known)} "
            f"There are: {listing(known, 20)}."
        )

    def new(name: str) -> str:
        return names.get(name, name)

    for kind in (table.methods, table.measures):
        for name, count in Counter(map(new, kind)).items():
            if count > 1 or not name:
                raise InputError(
                    f"--rename leaves {counted(count, 'column')} called '{name}'. Give each a name of its own."
                )
    new_names = {old: name for old, name in names.items() if old in table.methods}
    note = Notice("rename", f"Renamed: {listing((f'{old} as {name}' for old, name in names.items()), 50)}.")
    return replace(
        table,
        methods=list(map(new, table.methods)),
        metric=new(table.metric),
        measures={new(name): measure for name, measure in table.measures.items()},
        failures={(dataset, new(method)): cause for (dataset, method), cause in table.failures.items()},
        origin=replace(table.origin, run=_renamed_run(table.run, names), new_names=new_names),
    ).with_notices(notes=[note])


def _parted(text: str, known: list[str]) -> tuple[str, str]:
    """Either name may hold an equals sign too."""
    cuts = [(text[:at].strip(), text[at + 1 :].strip()) for at, mark in enumerate(text) if mark == "="]
    if not cuts:
        raise InputError(f"--rename is '{text}'. Give it as OLD=NEW.")
    return next((cut for cut in reversed(cuts) if cut[0] in known), cuts[0])


def _renamed_run(run: Manifest, names: dict[str, str]) -> Manifest:
    run = run.model_copy(deep=True)
    run.methods = {names.get(name, name): facts for name, facts in run.methods.items()}
    for published in run.published:
        published.metric = names.get(published.metric, published.metric)
        published.scores = {names.get(name, name): scores for name, scores in published.scores.items()}
    for claim in run.claims:
        claim.among = [names.get(name, name) for name in claim.among]
        for check in claim.checks:
            check.methods = [names.get(name, name) for name in check.methods]
    return run


def with_cost(table: ScoreTable, name: str) -> ScoreTable:
    """With another measure, such as parameters or a price, in the place of the times."""
    if name == table.time:
        return table
    known = [measure for measure in table.measures if measure != table.metric]
    if name not in known:
        raise InputError(
            f"--cost: there is no column '{name}' of numbers that differ by method.{did_you_mean(name, known)} "
            f"There are: {listing(known, 20) or 'none'}."
        )
    cost = table.measures[name]
    cautions = tuple(caution for caution in table.origin.cautions if caution.code != "time")
    return replace(
        table,
        measures={other: measure for other, measure in table.measures.items() if other != name},
        costs=Costs(name, cost.values, unit=name, repeats=cost.repeats),
        origin=replace(table.origin, cautions=cautions),
    )
