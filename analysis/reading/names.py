"""What the usual names of columns and rows mean."""

import re
from collections.abc import Sequence

from ...data.files import name_key


def _in_order(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def _any_of(text: str) -> set[str]:
    return set(text.split())


DATASET = _in_order("dataset data_set datasets data_sets task problem benchmark data corpus ds")
METHOD = _in_order(
    "method methods algorithm classifier model learner estimator regressor approach algo alg clf kernel system "
    "technique framework solver optimizer pipeline"
)
_REPEATS = _any_of(
    "fold seed run repeat repetition rep resample split trial iteration iter replicate cv random_state "
    "random_seed outer_fold cv_fold folds seeds"
)
INDEX = {"", "unnamed_0", "index", "level_0", "id", "no", "nr", "row", "idx"}
PARTS = {"train", "training", "test", "testing", "val", "valid", "validation", "dev"}
SPREADS = {"sd", "std", "stdev", "stddev", "se", "sem", "stderr", "deviation"}
_TIMES = _any_of("time times runtime seconds secs sec duration elapsed walltime latency")
_SECONDS_IN = {"ms": 1e-3, "milliseconds": 1e-3, "millis": 1e-3, "us": 1e-6, "μs": 1e-6, "ns": 1e-9}
_SECONDS_IN |= {"minutes": 60.0, "mins": 60.0, "min": 60.0, "h": 3600.0, "hours": 3600.0}

# In the order in which one is preferred as the table's main metric.
_HIGHER = _in_order(
    "accuracy acc auc auroc f1 mcc kappa r2 auprc ap map precision recall sensitivity specificity wracc ndcg mrr "
    "bleu rouge dice iou reward psnr"
)
_LOWER = _in_order(
    "error err rmse mse mae mape smape mase rmsle msle nrmse loss logloss nll brier perplexity ppl wer cer eer "
    "fpr fnr fdr regret ece crps misclassification deviance crossentropy entropy fid rank cost false aic bic"
)
_NEUTRAL = ("score", "value", "result", "performance", "mean", "metric")
_UNBOUNDED = {"reward", "psnr", "r2"} | set(_LOWER) - {
    "error",
    "err",
    "fpr",
    "fnr",
    "fdr",
    "false",
    "misclassification",
}
_UNBOUNDED |= {"squared", "absolute", "square"} | _TIMES
_PLURALS = {"errors": "error", "losses": "loss", "ranks": "rank", "accuracies": "accuracy", "scores": "score"}

_SUMMARIES = SPREADS | _any_of(
    "average averages avg ave mean means median rank ranks ranking total overall sum wins win losses ties best "
    "min max geomean summary"
)
_FILLERS = _any_of(
    "all of over across datasets data sets tasks no number standard dev friedman geometric macro grand tie draw "
    "count times the av weighted"
)
_DESCRIPTORS = _any_of(
    "instances samples examples features attributes classes bags size rows dimensions dims length year"
)

_SCENES = re.compile(r"(desert|mountains|sea|sunset|trees)_no_(desert|mountains|sea|sunset|trees)")
_BIRDS = _any_of("brcr wiwr psfl rbnu deju osfl heth cbch vath hewa swth hafl weta")


def words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name)
    return [_PLURALS.get(word, word) for word in name_key(spaced).split("_") if word]


def role_key(name: str) -> str:
    """'Dataset name' and 'dataset_id' are both 'dataset'."""
    return re.sub(r"_?(name|id|no|number|index|idx)$", "", "_".join(words(name))) or name_key(name)


def find(header: Sequence[str], usual: Sequence[str]) -> int | None:
    """The column with the most usual name; of 'dataset_id' and 'dataset_name', the name."""
    found = [
        (usual.index(role_key(name)), name_key(name).endswith(("id", "no", "number", "index", "idx")), index)
        for index, name in enumerate(header)
        if role_key(name) in usual
    ]
    return min(found)[-1] if found else None


def is_repeat(name: str) -> bool:
    return role_key(name) in _REPEATS


def is_time(name: str) -> bool:
    return bool(_TIMES & set(words(name))) and not is_spread(name) and "series" not in words(name)


def seconds_per_unit(name: str) -> float:
    return next((_SECONDS_IN[word] for word in words(name)[:0:-1] if word in _SECONDS_IN), 1.0)


def is_spread(name: str) -> bool:
    return bool(SPREADS & set(words(name))) or name_key(name) == "standard_error"


def spread_owner(name: str) -> list[str]:
    """The words that a mean's column and its spread's column share."""
    return [word for word in words(name) if word not in SPREADS | {"mean", "avg", "average", "standard", "dev"}]


def is_descriptor(name: str) -> bool:
    """A fact about a dataset, such as '# instances'."""
    rest = set(words(name)) - {"n", "num", "no", "number", "of", "nr", "train", "test"}
    return rest <= _DESCRIPTORS and (bool(rest) or name_key(name) in {"n_train", "n_test"})


def is_summary(name: str) -> bool:
    parts = words(name)
    if "_".join(parts) in {"w_t_l", "w_d_l", "w_l_t", "w_l", "p_value"}:
        return True
    known = _SUMMARIES | _FILLERS | {*_HIGHER, *_LOWER, *_NEUTRAL}
    counted = bool({"datasets", "tasks"} & set(parts))
    return bool(_SUMMARIES & set(parts)) and all(word in known or (counted and word.isdigit()) for word in parts)


def preference(name: str) -> tuple[int, int, int] | None:
    """Lower for a likelier main metric; None for a name that says nothing."""
    known, parts = (*_HIGHER, *_LOWER, *_NEUTRAL), words(name)
    places = [known.index(word) for word in parts if word in known]
    if not places:
        return None
    on_training = 2 if {"train", "training"} & set(parts) else 1 if {"val", "valid", "validation"} & set(parts) else 0
    return on_training, min(places), len(set(parts) - PARTS - {"mean"})


def is_lower_better(name: str) -> bool | None:
    parts = set(words(name))
    if parts & {"neg", "negative"} and parts & {"error", "loss", "brier", "deviance", "mse", "rmse", "mae"}:
        return "false" in parts or (
            "negative" in parts and "log" in parts and "loss" not in parts
        )  # scikit-learn's neg_
    if "reciprocal" in parts or parts & {"reduction", "gain", "improvement"}:
        return False
    if "rank" in parts and parts & {"1", "5", "correlation"}:
        return False
    if parts & set(_LOWER) or {"negative", "likelihood"} <= parts:
        return True
    if parts & set(_HIGHER):
        return False
    return True if is_time(name) or "memory" in parts else None


def metric_in(text: str) -> str | None:
    """The one metric that a file's name or a corner cell speaks of."""
    named = {word for word in words(text) if word in (*_HIGHER, *_LOWER)} - {"false", "cost", "map", "entropy"}
    return named.pop() if len(named) == 1 else None


def may_be_share(name: str) -> bool:
    """False for a metric, such as RMSE, that has no natural scale."""
    return not _UNBOUNDED & set(words(name))


def catalog_family(dataset: str) -> str:
    """Datasets of bagbench's catalog that relabel the same bags, known even in a table that does not say so."""
    return "scenes" if _SCENES.fullmatch(dataset) else "birdsong" if dataset in _BIRDS else ""
