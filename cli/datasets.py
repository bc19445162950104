from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from .options import Encoding, Sheet
from .terminal import say

if TYPE_CHECKING:
    from ..data import Dataset

app = Typer(no_args_is_help=True, help="List, download and check datasets of bags.", rich_markup_mode=None)


@app.command("list")
def list_datasets() -> None:
    """List the datasets that bagbench knows by name."""
    from ..data.catalog import catalog

    say(f"{'dataset':<37}{'domain':<11}{'bags':>5}{'positive':>10}{'instances':>11}{'features':>10}")
    for e in catalog().values():
        note = "" if e.files else "  bundled"
        if not e.in_paper_study:
            note += "  not in the paper's study"
        say(f"{e.name:<37}{e.domain:<11}{e.bags:>5}{e.positive_bags:>10}{e.instances:>11}{e.features:>10}{note}")


@app.command()
def fetch(
    names: Annotated[list[str] | None, Argument(help="The datasets to download. The default is all of them.")] = None,
) -> None:
    """Download datasets ahead of a run, and check the files."""
    from ..data.catalog import catalog, find_entry
    from ..data.download import cache_folder, fetch_all
    from ..data.files import InputError, counted, did_you_mean

    files = []
    for name in [part for given in names or catalog() for part in given.split(",")]:
        if not (entry := find_entry(name)):
            raise InputError(
                f"'{name}' is not in the catalog.{did_you_mean(name, catalog())} See `bagbench datasets list`."
            )
        files += entry.files
    fetch_all(files)
    say(f"Checked and cached in {cache_folder()}: {counted(len(set(files)), 'source file')}")


@app.command()
def info(
    source: Annotated[
        str, Argument(help="A name from `bagbench datasets list`, or your own file.", metavar="NAME_OR_FILE")
    ],
    bag_column: Annotated[str | None, Option(help="This column says which bag each row belongs to.")] = None,
    label_column: Annotated[str | None, Option(help="This column holds the labels.")] = None,
    ignore: Annotated[
        list[str] | None, Option(help="Do not use this column as a feature. You can give this more than once.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option(help="Use this column as a feature, even if it looks like an id. You can give this more than once."),
    ] = None,
    categorical: Annotated[
        list[str] | None, Option(help="The numbers in this column are categories. You can give this more than once.")
    ] = None,
    group_column: Annotated[
        str | None, Option(help="This column names the patients or other groups that a split must keep together.")
    ] = None,
    split_column: Annotated[
        str | None, Option(help="This column gives the split, as train, validation and test, or as folds.")
    ] = None,
    split_folder: Annotated[
        str | None, Option(help="Take the splits from this folder of CLAM's splits_*.csv files.", metavar="DIR")
    ] = None,
    class_order: Annotated[
        str | None, Option(help="List the labels in order, from the lowest to the highest.", metavar="a,b,c")
    ] = None,
    features: Annotated[
        str | None, Option(help="This folder has a file of features for each bag.", metavar="DIR")
    ] = None,
    positive: Annotated[str | None, Option(help="Of two labels, this one is positive.")] = None,
    regression: Annotated[bool, Option("--regression", help="The labels are quantities, and not classes.")] = False,
    tabular: Annotated[bool, Option("--tabular", help="The table has no bags, and each row is one example.")] = False,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Show what a dataset holds, and how its file was read."""
    from ..data import load
    from ..data.copies import copies_caution
    from ..data.hidden_groups import hidden_groups_caution
    from ..data.lazy import sizes_of

    options = {"bag_column": bag_column, "label_column": label_column, "ignore": ignore or (), "positive": positive}
    options |= {"keep": keep or (), "categorical": categorical or (), "features": features}
    options |= {"group_column": group_column, "split_column": split_column, "split_folder": split_folder}
    options["class_order"] = class_order.split(",") if class_order else ()
    data = load(source, **options, regression=regression, tabular=tabular, sheet=sheet, encoding=encoding)
    if data.parts is not None:
        _check_parts(data, source)
    sizes = sizes_of(data.bags).tolist()
    facts = {
        "dataset": data.name if not Path(source).exists() else source,
        "task": f"{data.task}, tabular" if data.tabular else data.task,
        "bags": len(sizes),
        "instances": f"{sum(sizes)} ({min(sizes)} to {max(sizes)} in a bag)",
        "features": data.n_features,
        "labels": f"{data.labels.min():g} to {data.labels.max():g}"
        if data.regression
        else _tally(data.labels.tolist()),
        "positive": data.positive,
        "groups": None if data.groups is None else f"{len(set(data.groups))}, by '{data.group_name}'",
        "parts": None if data.parts is None else _tally(data.parts.tolist()),
        "domain": data.credit and data.domain,
        "credit": data.credit,
        "terms": data.terms,
    }
    cautions = [
        ("caution", line) for line in (*data.cautions, copies_caution(data), hidden_groups_caution(data, data.name))
    ]
    if data.task == "multiclass" and data.labels.dtype.kind == "f":
        cautions.append(("caution", "Each value is taken as a class. If they are quantities, give --regression."))
    for name, value in [*facts.items(), *(("read", note) for note in data.notes), *cautions]:
        if value not in (None, ""):
            say(f"{name + ':':<11}{value}")


def _check_parts(data: "Dataset", source: str) -> None:
    from ..benchmark.harness.given_splits import check_apart, given_splits

    given_splits(data.parts, source)
    if data.groups is not None:
        for part in sorted(set(data.parts)):
            where = f"{source}: between '{part}' and the rest, {data.group_name}"
            check_apart(data.groups[data.parts != part], data.groups[data.parts == part], where)


def _tally(values: list[str]) -> str:
    from ..data.files import counted, listing

    return listing((f"{value} ({counted(count, 'bag')})" for value, count in sorted(Counter(values).items())), 30)
