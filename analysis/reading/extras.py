"""Rows and columns that stand beside the results: summaries, counts, costs and differences."""

import numpy as np

from ...data.files import name_key
from .metric_names import METRIC_WORDS, is_measure, metric_in
from .names import SPREADS, TIMES, is_spread, spread_owner, word_list, words

_SUMMARIES = SPREADS | {
    *word_list("average averages avg ave mean means median rank ranking total overall sum wins win loss ties best"),
    *word_list("min max geomean summary 1st"),
}
_FILLERS = word_list(
    "all of over across datasets data sets tasks no number standard dev friedman geometric macro grand tie draw "
    "count times the av weighted"
)
_DESCRIPTORS = word_list(
    "instances inst samples examples features feat feats attributes attr attrs classes bags size rows dimensions "
    "dim dims length year"
)
_COSTS = TIMES - {"sec"} | set(word_list("params param parameters flops gflops macs memory fps throughput"))
_UNITS = word_list("s sec ms min h m k g b mb gb train training test inference fit total avg mean n num")
_DIFFERENCES = word_list("improvement improv imp impr gain δ delta diff difference gap pvalue")


def is_descriptor(name: str) -> bool:
    """A fact about a dataset, such as '# instances'."""
    rest = set(words(name)) - {"n", "num", "no", "number", "of", "nr", "train", "test"}
    return rest <= set(_DESCRIPTORS) and (bool(rest) or name_key(name) in {"n_train", "n_test"})


def is_cost(name: str) -> bool:
    """True for 'Params (M)' and 'Time (s)', but not for 'SVM time'."""
    rest = set(name_key(name).split("_")) - set(_UNITS)
    return bool(rest) and rest <= _COSTS


def is_summary(name: str) -> bool:
    parts = words(name)
    if "_".join(parts) in {"w_t_l", "w_d_l", "w_l_t", "w_l", "p_value"}:
        return True
    known = {*_SUMMARIES, *_FILLERS, *METRIC_WORDS}
    counted = bool({"datasets", "tasks"} & set(parts)) or name.endswith(")")
    return bool(_SUMMARIES & set(parts)) and all(word in known or (counted and word.isdigit()) for word in parts)


def matches(values: np.ndarray, summary: np.ndarray, spread: float = np.inf) -> bool:
    """Equal but for the rounding of a typed table."""
    last_digit = next((10.0**-d for d in range(9) if np.allclose(values, values.round(d), rtol=0, atol=1e-12)), 1e-9)
    return bool(len(values) and spread > 3 * last_digit and (np.abs(values - summary) <= last_digit).all())


def _is_difference(name: str) -> bool:
    parts = set(words(name)) - {"rel", "relative", "abs", "absolute"}
    return bool(parts) and (parts <= set(_DIFFERENCES) or parts == {"p", "value"})


def _may_be_count(name: str) -> bool:
    return name.startswith("#") or name_key(name) in {"n", "d", "p", "k", "m", "c"}


def _is_suspect(name: str) -> bool:
    return is_summary(name) or _is_difference(name) or name_key(name) == "all"


def is_doubtful_method(name: str) -> bool:
    return _is_suspect(name) or _may_be_count(name) or is_spread(name) or is_measure(name)


def could_be_spread(name: str, spreads: np.ndarray, means: np.ndarray) -> bool:
    """ResNet-SE is a method, not ResNet's standard error, unless its numbers are much the smaller."""
    both = np.isfinite(spreads) & np.isfinite(means)
    if not both.any() or not {"se", "sd", "sem"} & set(words(name)):
        return True
    return bool(np.median(spreads[both]) < np.median(np.abs(means[both])) / 2)


def not_methods(scores: dict[str, np.ndarray]) -> tuple[list[str], list[str]]:
    """Names to leave out, and warnings. A method may be called Mean, Gain or D, so the numbers must agree."""
    owners = {tuple(words(name)): values for name, values in scores.items()}
    means = {name: owners.get(tuple(spread_owner(name))) for name in scores if is_spread(name)}
    dropped = [name for name, own in means.items() if own is not None and could_be_spread(name, scores[name], own)]
    plain = [name for name in scores if not (name in dropped or _is_suspect(name) or _may_be_count(name))]
    rest = np.array([scores[name] for name in plain])
    if len(plain) < 2 or not (whole := np.isfinite(rest).all(axis=0)).any():
        return dropped, [_taken(name) for name in scores if _is_suspect(name) and name not in dropped]
    rest, warnings = rest[:, whole], []
    summaries = [f(rest, axis=0) for f in (np.mean, np.median, np.max, np.min, np.sum, np.std)]
    summaries.append(rest.std(axis=0, ddof=1))
    for name in [name for name in scores if name not in dropped]:
        own = scores[name][whole]
        known = own[np.isfinite(own)]
        is_off_scale = len(known) > 0 and not rest.min() / 2 <= np.median(known) <= 2 * rest.max()
        if _may_be_count(name):
            is_extra = is_off_scale and (known % 1 == 0).all() and (known > 1).all() and (rest % 1).any()
        elif _is_difference(name):
            is_extra = is_off_scale
        else:
            is_extra = _is_suspect(name) and ("rank" in words(name) or any(matches(own, each) for each in summaries))
        if is_extra:
            dropped.append(name)
        elif _is_suspect(name) or (is_measure(name) and metric_in(name)):
            warnings.append(_taken(name))
    return dropped, warnings


def _taken(name: str) -> str:
    return f"'{name}' is taken as a method. If it is not one, give --exclude '{name}'."
