from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from .arguments import refuse_overwriting
from .options import Encoding, Sheet
from .terminal import say


def predict(
    run: Annotated[Path, Argument(help="A file from `bagbench fit`, or the folder of a run.", metavar="MODEL")],
    new_bags: Annotated[
        Path, Argument(help="The new bags, as a file like the training data, or as a folder with a file for each bag.")
    ],
    out: Annotated[Path, Option(help="Write the predictions to this CSV file.", metavar="FILE")],
    method: Annotated[
        str | None, Option(help="Use this method, if MODEL is a run that has several.", metavar="NAME")
    ] = None,
    dataset: Annotated[
        str | None, Option(help="Train on this dataset, if MODEL is a run that has several.", metavar="NAME")
    ] = None,
    instance_scores: Annotated[
        Path | None, Option(help="Also write a score for each instance of each bag to this CSV file.", metavar="FILE")
    ] = None,
    bag_column: Annotated[
        str | None, Option(help="This column says which bag each row belongs to.", metavar="COLUMN")
    ] = None,
    features: Annotated[
        str | None, Option(help="This folder has a file of features for each bag that the table lists.", metavar="DIR")
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Predict the labels of new bags with a saved model.

    Loading a model runs code, so use only a file that you trust. If you give a run folder in place of a model, the
    run's method is first tuned and trained on all the bags.

    \b
    Example:
      bagbench predict nsk.model new.csv --out predicted.csv
    """
    from ..benchmark.harness.saved_study import load_saved_study
    from ..benchmark.model_file import load_predictor
    from ..benchmark.predicting import Prediction, check_scores_instances
    from ..benchmark.predictor import Recipe
    from ..data.files import counted, csv_text, write_file

    outputs = [path for path in (out, instance_scores) if path]
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise BadParameter("--out and --instance-scores name one file. Give two.")
    if run.is_file() and (method or dataset):
        raise BadParameter("A model file holds one method and dataset. Leave out --method and --dataset.")
    saved = None if run.is_file() else load_saved_study(run, method, dataset)
    training_files = [Path(spec.path) for spec in saved.study.datasets if spec.path] if saved else []
    for path in outputs:
        refuse_overwriting(path, [run, new_bags, *training_files])
    source = Recipe.of(saved, run) if saved else load_predictor(run)
    if instance_scores and isinstance(source, Recipe):
        check_scores_instances(source.method.name, source.method.example)
    elif instance_scores and not isinstance(source, Recipe):
        check_scores_instances(source.method, source.model)
    new = source.reader.read(new_bags, bag_column=bag_column, features=features, sheet=sheet, encoding=encoding)
    predictor = source.fit(all_bags=True) if isinstance(source, Recipe) else source
    found = Prediction(predictor, new)
    rows, instance_rows = found.rows(), found.instance_rows() if instance_scores else []
    for line in found.cautions(new_bags.name):
        say(f"Caution: {line}", is_aside=True)
    say(predictor.account)
    if (positive := getattr(predictor.model, "positive", None)) is not None:
        say(f"Scores above 0 are for '{positive}'.")
    write_file(out, csv_text(rows))
    say(f"Predictions for {counted(len(new.bags), 'bag')}: {out}")
    if instance_scores:
        write_file(instance_scores, csv_text(instance_rows))
        say(f"Scores of their instances: {instance_scores}")
