"""What a heading suggests. Callers ask only where the values leave a tie."""

import re
from functools import lru_cache

from ....data.files import name_key, word_key
from ....data.metrics import KNOWN_BY_NAME
from ..cells import SECONDS_IN
from . import words

REPEAT = words.FOLD + words.SPLIT + words.SEED + words.ITERATION
_KNOWN = {*KNOWN_BY_NAME, *(word for name, group in vars(words).items() if name.isupper() for word in group)}
_WORD = re.compile("|".join([*(name for name in KNOWN_BY_NAME if "_" in name), r"[^_]+"]))
_BEFORE_CUT_OFF = re.compile(r"(acc|rouge|bleu|ndcg|hits|recall)(?=\d)")  # as in acc5
_SETTING = re.compile(rf"({'|'.join(words.SETTING)})s?[._/]", re.IGNORECASE)  # as experiment trackers export them
_NUMBERED_REPEAT = re.compile(rf"(?:(.+)_)?((?:{'|'.join(words.FOLD + words.SPLIT + words.SEED)})_?\d+)(?:_(.+))?")
_PER_TIME = re.compile(r"([a-z]+)\W*(?:/|[\s_]per[\s_])\s*([a-z]+)")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_KEY_ENDING = re.compile(r"_?(name|id)$|_(no|number|index|idx)$")


@lru_cache(maxsize=65_536)
def words_in(name: str) -> tuple[str, ...]:
    """In lower case, and with the known ones in the singular."""
    return tuple(map(_singular, _WORD.findall(_BEFORE_CUT_OFF.sub(r"\1_", word_key(name)))))


def _singular(word: str) -> str:
    stems = [word[:-1], word[:-2], word[:-3] + "y"] if word.endswith("s") and len(word) > 3 else []
    return next((stem for stem in [word, *stems] if stem in _KNOWN), word)


def mentions(name: str, *groups: tuple[str, ...]) -> bool:
    return any(word in group for word in words_in(name) for group in groups)


def is_setting(name: str) -> bool:
    return bool(_SETTING.match(name))


def is_bookkeeping(name: str, cells: list[str]) -> bool:
    """Where and when a row was made, which tells no methods apart."""
    return (mentions(name, words.BOOKKEEPING) and not is_setting(name)) or all(map(_DATE.match, cells[:20]))


def role_key(name: str) -> str:
    """'Dataset name', 'dataset_id' and 'params.datasets' are all 'dataset'; 'outer_fold' is 'fold'."""
    key = _KEY_ENDING.sub("", word_key(_SETTING.sub("", name) if is_setting(name) else name)) or name_key(name)
    last = key.rpartition("_")[2]
    if last in ("fold", "seed"):
        return last
    return key[:-1] if key.endswith("s") and key[:-1] in words.DATASET + words.METHOD + words.METRIC else key


def is_id(name: str) -> bool:
    return words_in(name)[-1:] == ("id",) or name_key(name) in words.INDEX


def numbered_repeat(name: str) -> tuple[str, str] | None:
    """('fold1', 'acc') for 'fold1_acc' or 'acc fold1', and None for any other kind of name."""
    match = _NUMBERED_REPEAT.fullmatch(name_key(name))
    return match and (match[2], "_".join(filter(None, [match[1], match[3]])))


def is_rate(name: str) -> bool:
    """'samples/s' is one, and 'time/s' is a time in seconds."""
    match = _PER_TIME.search(name.lower())
    return bool(match and match[2] in SECONDS_IN and not mentions(match[1], words.TIME)) or mentions(name, words.RATE)


def is_time(name: str) -> bool:
    is_something_else = mentions(name, words.NO_DURATION) or is_spread(name) or is_setting(name) or is_rate(name)
    return mentions(name, words.TIME) and not is_something_else


def seconds_per_unit(name: str) -> float:
    return next((SECONDS_IN[word] for word in words_in(name)[:0:-1] if word in SECONDS_IN), 1.0)


def is_spread(name: str) -> bool:
    return mentions(name, words.SPREAD) or name_key(name).endswith("standard_error")


def spread_owner(name: str) -> list[str]:
    """The words that a mean's column and its spread's column share."""
    bare = words_in(name_key(name).removesuffix("standard_error"))
    return [word for word in bare if word not in (*words.SPREAD, *words.AVERAGE, "standard", "dev")]


def is_count(name: str) -> bool:
    """A fact about a dataset, such as '# instances' or 'n_train'."""
    is_of_counts = set(words_in(name)) <= {*words.COUNT, *words.PART, *words.INDEX, "of"}
    return name.startswith("#") or (is_of_counts and mentions(name, words.COUNT))
