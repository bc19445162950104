"""What a metric's name says: how likely it is the main one, which way is better, and its scale."""

import re

from .names import PARTS, TIMES, is_setting, is_spread, is_time, word_list, words

# In the order in which one is preferred as the table's main metric.
_HIGHER = word_list(
    "accuracy acc bacc top1 top5 auc auroc f1 fscore mcc kappa r2 auprc aupr ap map precision recall sensitivity "
    "specificity tpr tnr ppv npv gmean wracc ndcg mrr hits bleu rouge meteor dice iou miou jaccard ari nmi "
    "correlation pearson spearman reward psnr ssim"
)
_LOWER_SHARES = word_list("error err fpr fnr fdr misclassification")
_LOWER = _LOWER_SHARES + word_list(
    "rmse mse mae mape smape mase rmsle msle nrmse loss logloss nll brier perplexity ppl wer cer eer regret ece crps "
    "deviance crossentropy fid aic bic"
)
NEUTRAL = word_list("score value result performance mean metric")
_WEAKLY_LOWER = word_list("entropy rank cost false")  # also found in the names of other things
METRIC_WORDS = (*_HIGHER, *_LOWER, *NEUTRAL, *_WEAKLY_LOWER)
_TELLING = {*_HIGHER, *_LOWER}
_UNBOUNDED = {"reward", "psnr", "r2", "squared", "absolute", "square", "entropy", "rank", "cost"}
_UNBOUNDED |= TIMES | set(_LOWER) - set(_LOWER_SHARES)
_QUALIFIERS = PARTS | {"balanced", "roc", "rate", "s", "ms", "fit", "log"}
_FILLERS = {*NEUTRAL, *PARTS, *word_list("results table all final values summary wide data")}
# Before "loss" or "rank", these name a way to train, and not what was measured.
_TECHNIQUES = word_list("hinge focal ce triplet huber l1 l2 logistic contrastive center margin softmax low full to")

_LOWER_SAID = re.compile(r"↓|downarrow|(lower|smaller|less)\W+(\w+\W+){0,2}better", re.IGNORECASE)
_HIGHER_SAID = re.compile(r"↑|uparrow|(higher|larger|greater)\W+(\w+\W+){0,2}better", re.IGNORECASE)
_CONDITION = re.compile(r"[@(]|[\s_](?:at|with|under|vs)[\s_]", re.IGNORECASE)
_COMPLEMENT = re.compile(r"\s*(?:(?:1|100)\s*[-−–]|(?:1|one)[\s_]minus[\s_])\s*(\D.*)", re.IGNORECASE)


def is_measure(name: str) -> bool:
    """True for 'test accuracy', but not for 'SVM accuracy'."""
    rest = [word for word in words(name) if word not in _QUALIFIERS]
    return bool(rest) and all(word in METRIC_WORDS or is_time(word) or is_spread(word) for word in rest)


def is_neutral(name: str) -> bool:
    """True for 'mean test score', which could be any metric."""
    return set(words(name)) <= {*NEUTRAL, *PARTS}


def preference(name: str) -> tuple[int, int, int] | None:
    """Lower for a likelier main metric; None for a name that says nothing."""
    parts = set(words(name))
    places = [METRIC_WORDS.index(word) for word in parts if word in METRIC_WORDS]
    if not places or is_setting(name):
        return None
    stage = 2 if is_on_training(name) else 1 if {"val", "valid", "validation"} & parts else 0
    return stage, min(places), len(parts - PARTS - {"mean"})


def is_on_training(name: str) -> bool:
    return bool({"train", "training"} & set(words(name)))


def said_lower(text: str) -> bool | None:
    """What an arrow or a phrase such as 'lower is better' says."""
    lower, higher = bool(_LOWER_SAID.search(text)), bool(_HIGHER_SAID.search(text))
    return None if lower == higher else lower


def _measured(name: str) -> list[str]:
    """The words for what is measured: 'TPR' of 'TPR @ 1% FPR'."""
    head = words(_CONDITION.split(name)[0])
    return head if _TELLING & set(head) else words(name)


def is_lower_better(name: str) -> bool | None:
    if (said := said_lower(name)) is not None:
        return said
    if complement := _COMPLEMENT.fullmatch(name):
        lower = is_lower_better(complement[1])
        return None if lower is None else not lower
    ordered = _measured(name)
    parts = set(ordered)
    if "likelihood" in parts:
        return bool(parts & {"neg", "negative"})
    if parts & {"reciprocal", "gain", "improvement", "d2", "skill"}:
        return False
    if telling := [word for word in ordered if word in _TELLING]:
        lower = telling[-1] in _LOWER  # as in "Dice loss" and "error detection F1"
        # scikit-learn negates its losses.
        negated = lower and ("neg" in parts or (ordered[0] == "negative" and "class" not in parts))
        return lower != bool(negated or parts & {"reduction", "drop", "decrease", "degradation"})
    if "rank" in parts and any(map(str.isdigit, parts)):
        return False
    return True if parts & {*_WEAKLY_LOWER, "memory"} or is_time(name) else None


def points_both_ways(name: str) -> bool:
    parts = set(_measured(name))
    return said_lower(name) is None and bool(parts & set(_HIGHER)) and bool(parts & set(_LOWER))


def metric_in(text: str) -> str | None:
    """The one metric that a heading, a title or a file's name speaks of."""
    text = re.sub(r"(standard|std)[\W_]+err\w*|error[\W_]+(correct|detect|bar)[a-z]*", "", text, flags=re.IGNORECASE)
    parts = [word for word in words(text) if word not in _FILLERS and not re.fullmatch(r"v?\d+", word)]
    named = set(parts) & _TELLING - {"map", "loss"}
    if parts and parts[-1] in ("loss", "rank") and not set(parts[-2:-1]) & set(_TECHNIQUES):
        named.add(parts[-1])
    return named.pop() if len(named) == 1 else None


def may_be_share(name: str) -> bool:
    """False for a metric, such as RMSE, that has no natural scale."""
    parts = set(_measured(name))
    return not (parts - set(_WEAKLY_LOWER) if parts & _TELLING else parts) & _UNBOUNDED
