from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .arguments import refuse_overwriting
from .terminal import say


def fit(
    run: Annotated[Path, Argument(help="The folder of a finished run.")],
    out: Annotated[Path, Option(help="Write the model to this file.", metavar="MODEL")],
    method: Annotated[str | None, Option(help="Use this method, if the run has several.", metavar="NAME")] = None,
    dataset: Annotated[
        str | None, Option(help="Train on this dataset, if the run has several.", metavar="NAME")
    ] = None,
    all_bags: Annotated[
        bool, Option("--all-bags", help="Train on all the bags, even if the run had a given test part.")
    ] = False,
) -> None:
    """Save a method of a finished run as a model.

    If the run had one given split into training and test bags, this is the model that was scored. Otherwise the
    method is tuned and trained again on all the bags.

    \b
    Example:
      bagbench fit runs/mine --method NSK --out nsk.model
    """
    from ..benchmark.harness.saved_study import load_saved_study
    from ..benchmark.model_file import save_predictor
    from ..benchmark.predictor import Recipe

    saved = load_saved_study(run, method, dataset)
    refuse_overwriting(out, [run, *(Path(spec.path) for spec in saved.study.datasets if spec.path)])
    predictor = Recipe.of(saved, run).fit(all_bags)
    save_predictor(predictor, out)
    for line in predictor.cautions:
        say(f"Caution: {line}", is_aside=True)
    say(predictor.account, f"Model: {out}")
