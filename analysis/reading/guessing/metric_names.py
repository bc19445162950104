"""What a metric's name says: how likely it is the main one, which way is better, and its scale."""

import math
import re
from dataclasses import replace
from functools import lru_cache

from ....data.metric_types import Metric
from ....data.metrics import METRICS
from .names import AVERAGES, PARTS, TIMES, is_rate, is_setting, is_spread, is_time, word_list, words

# In the order in which one is preferred as the table's main metric.
_HIGHER = word_list(
    "accuracy acc bacc top1 top5 auc auroc f1 fscore mcc kappa r2 auprc aupr ap map precision recall sensitivity "
    "specificity tpr tnr ppv npv gmean wracc ndcg mrr hits bleu rouge meteor dice iou miou jaccard ari nmi "
    "correlation pearson spearman reward psnr ssim match"
)
_LOWER_SHARES = word_list("error err fpr fnr fdr misclassification")
_LOWER = _LOWER_SHARES + word_list(
    "rmse mse mae mape smape mase wape wql msis rmsle msle nrmse loss logloss nll brier perplexity ppl wer cer eer "
    "regret ece crps deviance crossentropy fid aic bic"
)
NEUTRAL = word_list("score value result performance mean metric")
_WEAKLY_LOWER = word_list("entropy rank cost false distance gap")  # also found in the names of other things
METRIC_WORDS = (*_HIGHER, *_LOWER, *NEUTRAL, *_WEAKLY_LOWER)
_TELLING = {*_HIGHER, *_LOWER}
_UNBOUNDED = {"reward", "psnr", "r2", "squared", "absolute", "square", "memory", *TIMES, *_LOWER} - set(_LOWER_SHARES)
# Words that never turn a metric round.
_QUALIFIERS = {*PARTS, *AVERAGES, *word_list("balanced roc rate s ms fit log macro micro weighted norm pct percent")}
# Words that make a name speak of a change in a metric, or of its opposite.
_TURNING = set(word_list("distance gap delta δ diff difference change ratio inverse inv minus non not reciprocal"))
_TURNING_ROUND = {"reduction", "drop", "decrease", "degradation"}
# Before "loss" or "rank", these name a way to train, and not what was measured.
_TECHNIQUES = word_list("hinge focal ce triplet huber l1 l2 logistic contrastive center margin softmax low full to")

_LOWER_SAID = re.compile(r"↓|downarrow|(lower|smaller|less)\W+(\w+\W+){0,2}better", re.IGNORECASE)
_HIGHER_SAID = re.compile(r"↑|uparrow|(higher|larger|greater)\W+(\w+\W+){0,2}better", re.IGNORECASE)
_CONDITION = re.compile(r"[@(\[,]|[\s_](?:at|with|under|vs|to|from|on|per)[\s_]", re.IGNORECASE)
_COMPLEMENT = re.compile(r"\s*(?:(?:1|100)?\s*[-−–]|1\s*/|(?:1|one)[\s_]minus[\s_])\s*(\D.*)", re.IGNORECASE)


def is_measure(name: str) -> bool:
    """True for 'test accuracy', but not for 'SVM accuracy'."""
    rest = [word for word in words(name) if word not in _QUALIFIERS - {"mean", "avg"}]
    return bool(rest) and all(word in (*METRIC_WORDS, "avg") or is_time(word) or is_spread(word) for word in rest)


def is_neutral(name: str) -> bool:
    """True for 'mean test score', which could be any metric."""
    return set(words(name)) <= {*NEUTRAL, *PARTS}


def is_telling(name: str) -> bool:
    return bool(_TELLING & set(words(name))) and not is_setting(name)


def preference(name: str) -> tuple[int, int, int] | None:
    """Lower for a likelier main metric; None for a name that says nothing."""
    parts = set(words(name))
    places = [METRIC_WORDS.index(word) for word in parts if word in METRIC_WORDS]
    if not places or is_setting(name):
        return None
    stage = 2 if {"train", "training"} & parts else 1 if {"val", "valid", "validation"} & parts else 0
    return stage, min(places), len(parts - PARTS - {"mean"})


def said_lower(text: str) -> bool | None:
    """What an arrow or a phrase such as 'lower is better' says."""
    lower, higher = bool(_LOWER_SAID.search(text)), bool(_HIGHER_SAID.search(text))
    return None if lower == higher else lower


@lru_cache(maxsize=1024)
def describe(name: str) -> Metric:
    return METRICS.get(name) or replace(_described(name), range=_range(name))


def _range(name: str) -> tuple[float, float]:
    parts = set(words(name))
    if "r2" in parts or "r²" in name.lower() or {"r", "squared"} <= parts:
        return METRICS["r2"].range
    if "%" in name or {"pct", "percent"} & parts:
        return -100, 100
    is_correlation = parts & {"mcc", "matthews", "kappa", "corr", "correlation", "pearson", "spearman", "kendall"}
    return METRICS["mcc"].range if is_correlation else (-math.inf, math.inf)


def _described(name: str) -> Metric:
    head = words(_CONDITION.split(name)[0])  # 'TPR' of 'TPR @ 1% FPR'
    measured = head if {*_TELLING, *_WEAKLY_LOWER, *TIMES} & set(head) else words(name)
    is_unbounded = is_rate(name) or _UNBOUNDED & set(measured) or (measured and measured[-1] in _WEAKLY_LOWER)
    has_points = False if is_unbounded else True if _TELLING & set(measured) else None
    if (said := said_lower(name)) is not None:
        return Metric(name, said, True, has_points)
    if complement := _COMPLEMENT.fullmatch(name):
        inner = describe(complement[1])
        lower = None if inner.lower_is_better is None else not inner.lower_is_better
        return Metric(name, lower, inner.is_settled, inner.has_points)
    if is_rate(name):
        return Metric(name, bool(set(measured) & set(_LOWER)), not is_telling(name), False)
    return Metric(name, *_direction(measured, is_time(name)), has_points)


def _direction(measured: list[str], is_duration: bool) -> tuple[bool | None, bool]:
    """Whether lower is likely better, and whether the words settle it: only if they end in a known metric."""
    parts = set(measured)
    is_negated = bool(parts & {"neg", "negated"}) or (measured[:1] == ["negative"] and "class" not in parts)
    if "likelihood" in parts:
        return is_negated, measured[-1] == "likelihood"
    if parts & {"gain", "improvement", "d2", "skill"} or {"reciprocal", "rank"} <= parts:
        return False, not parts & set(_LOWER) or "d2" in parts
    core = [word for word in measured if word not in {*_QUALIFIERS, *NEUTRAL} and not word.isdigit()]
    known = [
        word for word in core if word in _TELLING or word in ("distance", "gap") or (is_duration and word in TIMES)
    ]
    if not known:
        is_likely_lower = parts & {*_WEAKLY_LOWER, "memory"} and not any(map(str.isdigit, parts))  # not for 'rank 1'
        return (is_negated is False if is_likely_lower else None), bool(parts & {"false", "cross"})
    lower = known[-1] not in _HIGHER  # as in "Dice loss" and "error detection F1"
    turning = (parts & (_TURNING | _TURNING_ROUND)) - {known[-1]} | parts & {"gap"}
    points_both_ways = bool(parts & set(_HIGHER) and parts & set(_LOWER)) or (is_negated and not lower)
    is_settled = (core[-1] == known[-1] or known[-1] in TIMES) and not turning and not points_both_ways
    # scikit-learn negates its losses.
    return lower != bool((lower and is_negated) or parts & _TURNING_ROUND), is_settled


def metric_in(text: str) -> str | None:
    """The one metric that a heading, a title or a file's name speaks of, with 'neg' if that stands before it."""
    text = re.sub(r"(standard|std)[\W_]+err\w*|error[\W_]+(correct|detect|bar)[a-z]*", "", text, flags=re.IGNORECASE)
    fillers = {*NEUTRAL, *PARTS, *word_list("results table all final values summary wide data")}
    parts = [word for word in words(text) if word not in fillers and not re.fullmatch(r"v?\d+", word)]
    named = set(parts) & _TELLING - {"map", "loss"}
    if parts and parts[-1] in ("loss", "rank") and not set(parts[-2:-1]) & set(_TECHNIQUES):
        named.add(parts[-1])
    if len(named) != 1:
        return None
    changing = {"neg", "negative", "negated", *_TURNING, *_TURNING_ROUND}
    return "_".join(dict.fromkeys(word for word in parts if word in named | changing))
