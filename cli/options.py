"""Options that several commands share.

Each group is declared as the signature of an empty function, whose docstring is the group's heading in the help.
"""

import inspect
from collections.abc import Callable
from copy import copy
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Argument, Option

Sources = Annotated[
    list[str],
    Argument(
        help="The results to read: table files, evaluation logs, folders of them, or run folders. "
        "The names 'paper' and 'classic' stand for the two runs that ship with bagbench.",
        metavar="RESULTS",
    ),
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON, for another program to read.")]
Config = Annotated[
    Path | None, Option(help="Take the gate's metrics and their limits from this TOML file.", metavar="FILE")
]
Sheet = Annotated[
    str | None,
    Option(
        help="Read this sheet of a workbook. For a file with several tables, give a table's number.", metavar="NAME"
    ),
]
Encoding = Annotated[
    str | None, Option(help="Read text in this encoding. Unicode and Windows-1252 need no option.", metavar="NAME")
]


def _text(meaning: str, metavar: str = "COLUMN") -> Any:
    return Option(help=meaning, metavar=metavar)


def _texts(meaning: str, metavar: str = "COLUMN") -> Any:
    return _text(f"{meaning} You can give this more than once.", metavar)


def _scores(
    metric: Annotated[
        str | None,
        _text(
            "Compare by this metric. It is the column of scores, or what to call them if methods are columns.", "NAME"
        ),
    ] = None,
    lower_is_better: Annotated[
        bool | None,
        Option("--lower-is-better/--higher-is-better", help="Say which way is better, if the metric's name does not."),
    ] = None,
    lower_is_better_where: Annotated[
        list[str] | None, _texts("Take lower as better on the datasets that have this value.", "COLUMN=VALUE")
    ] = None,
    time: Annotated[str | None, _text("Take running times from this column. Give 'none' to ignore times.")] = None,
    where: Annotated[list[str] | None, _texts("Use only the rows that have this value.", "COLUMN=VALUE")] = None,
    exclude: Annotated[list[str] | None, _texts("Leave out this dataset, method, column or file.", "NAME")] = None,
    keep: Annotated[
        list[str] | None,
        _texts("Use this dataset or method as it stands, even if it looks like something else.", "NAME"),
    ] = None,
    family_column: Annotated[
        str | None,
        _text("Datasets with the same value in this column are made from the same data, so the tests count them once."),
    ] = None,
) -> None:
    """Choosing the scores"""


def _examples(
    id_column: Annotated[list[str] | None, _texts("This column identifies each example.")] = None,
    truth_column: Annotated[str | None, _text("This column holds the true labels or values.")] = None,
    prediction_column: Annotated[
        list[str] | None, _texts("This column holds a model's predicted labels, values or scores.")
    ] = None,
    correct_column: Annotated[
        list[str] | None, _texts("This column is 1 where a model is right, and 0 where it is wrong.")
    ] = None,
    score_column: Annotated[
        list[str] | None,
        _texts("This column holds a number for each example, such as partial credit. Its mean is the metric."),
    ] = None,
    cluster_column: Annotated[
        str | None,
        _text(
            "Examples with the same value in this column, such as one patient's scans, count as one piece of evidence."
        ),
    ] = None,
    slice_column: Annotated[
        list[str] | None, _texts("Also give a result for each value of this column, such as each language.")
    ] = None,
    positive: Annotated[
        str | None,
        _text("This is the class that high scores stand for, or the word that marks a right answer.", "LABEL"),
    ] = None,
) -> None:
    """Tables with a row for each example"""


def _layout(
    layout: Annotated[
        str,
        _text(
            "Say how the table is laid out. It is wide if methods are columns, transposed if methods are rows, "
            "and long if each row has one score.",
            "auto|wide|long|transposed|predictions",
        ),
    ] = "auto",
    dataset_column: Annotated[list[str] | None, _texts("This column names the datasets.")] = None,
    method_column: Annotated[list[str] | None, _texts("This column names the methods.")] = None,
    repeat_column: Annotated[
        list[str] | None, _texts("This column numbers the folds, seeds or tries, which are averaged.")
    ] = None,
    file_names: Annotated[
        str | None,
        _text("Say what the parts of each file's path mean, as in '{method}/{dataset}_seed{repeat}'.", "PATTERN"),
    ] = None,
    duplicates: Annotated[
        str, _text("Say what to do if two rows give different scores for the same thing.", "error|mean|first|last")
    ] = "error",
    percent: Annotated[
        list[str] | None,
        _texts(
            "Divide this method's or dataset's scores by 100. With above-1, divide every score over 1.", "NAME|above-1"
        ),
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal: Annotated[
        str | None, _text("Say which mark starts the decimals in a number such as 1,234.", ".|,")
    ] = None,
    spec: Annotated[
        Path | None,
        _text("Read the table as this file says, and guess nothing. `bagbench inspect` prints one.", "FILE"),
    ] = None,
) -> None:
    """If a table is read wrongly"""


def _leaderboard(
    top: Annotated[int | None, Option(help="Show only the best N methods. All are still ranked.", metavar="N")] = None,
    missing: Annotated[
        str,
        _text(
            "Say what to do about a missing score: drop its dataset, rank it worst, use the baseline method's score, "
            "stop with an error, or compare each pair of methods on the datasets that both have.",
            "drop|worst|baseline|error|pairwise",
        ),
    ] = "drop",
    baseline: Annotated[str | None, _text("Also show each method's score as a ratio to this one's.", "METHOD")] = None,
    anchors: Annotated[
        str | None,
        _text(
            "Rescale scores so that these two methods stand for 0 and 1, as in random,human. They are not ranked.",
            "LOW,HIGH",
        ),
    ] = None,
    fixed_datasets: Annotated[
        bool,
        Option(
            "--fixed-datasets", help="Give intervals for other runs on the same datasets, and not for other datasets."
        ),
    ] = False,
    cost: Annotated[str | None, _text("Plot the scores against this column, such as a price, instead of time.")] = None,
    mix_times: Annotated[
        bool, Option("--mix-times", help="Compare times even if they were measured on different machines.")
    ] = False,
    rename: Annotated[list[str] | None, _texts("Show a method or a metric under another name.", "OLD=NEW")] = None,
) -> None:
    """The leaderboard"""


def _tests(
    alpha: Annotated[
        float | None,
        Option(help="Accept this chance of calling equal methods different. The default, 0.05, gives 95% intervals."),
    ] = None,
    friedman_alpha: Annotated[
        float | None, Option(help="Use this in place of --alpha for the test of whether the methods differ at all.")
    ] = None,
    posthoc: Annotated[
        str | None,
        _text(
            "Compare each pair of methods with this test. The default is wilcoxon, unless a study names another.",
            "wilcoxon|nemenyi|conover|sign|mean-ranks",
        ),
    ] = None,
    correction: Annotated[
        str,
        _text("Adjust the p-values in this way for the number of pairs tested.", "holm|hochberg|shaffer|bonferroni"),
    ] = "holm",
    control: Annotated[
        str | None, _text("Also test every method against this one, such as your own.", "METHOD")
    ] = None,
    detect: Annotated[
        float | None,
        Option(
            help="Say how many examples, seeds or datasets it takes to find a difference of this size.", metavar="X"
        ),
    ] = None,
    test_share: Annotated[
        float | None, Option(help="Each fold or split tests this share of the data, such as 0.2 for five folds.")
    ] = None,
    scale_free: Annotated[
        bool,
        Option("--scale-free", help="Test relative differences, so that datasets with large scores do not dominate."),
    ] = False,
    zeros: Annotated[
        str, _text("Say how Wilcoxon's test treats a dataset on which two methods tie.", "drop|pratt|split")
    ] = "drop",
    rope: Annotated[
        float | None,
        Option(help="The Bayesian test treats a difference up to this size as none. For accuracy the default is 0.01."),
    ] = None,
    tolerance: Annotated[
        float, Option(help="Two scores tie if they differ by less than this share of their size.")
    ] = 1e-9,
    seed: Annotated[int, Option(help="Seed the random draws of the Bayesian test and of the resampling.")] = 0,
) -> None:
    """The statistical tests"""


READING = _scores, _examples, _layout
TESTING = _leaderboard, _tests


def with_options(*groups: Callable[..., None]) -> Callable[[Any], Any]:
    """Show the groups' options on a command, which takes them as `**options`."""

    def extend(command: Any) -> Any:
        parameters = [p for p in inspect.signature(command).parameters.values() if p.kind is not p.VAR_KEYWORD]
        for group in groups:
            for parameter in inspect.signature(group).parameters.values():
                parameters.append(parameter.replace(annotation=_under_heading(parameter.annotation, group.__doc__)))
        command.__signature__ = inspect.Signature(parameters)
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return command

    return extend


def _under_heading(annotation: Any, heading: str | None) -> Any:
    kind, option = get_args(annotation)
    option = copy(option)  # other commands use it without the heading
    option.rich_help_panel = heading
    return Annotated[kind, option]
