"""Which methods no other beats on both score and time."""

from typing import NamedTuple

import numpy as np

from .ties import rank_rows


class TradeOff(NamedTuple):
    """By method, in the order of mean rank."""

    score: dict[str, float]
    time: dict[str, float]
    front: list[str]


def trade_off(order: list[str], scores: np.ndarray, lower_is_better: bool, times: np.ndarray) -> TradeOff:
    places = np.column_stack([rank_rows(scores[None], lower_is_better).ranks[0], rank_rows(times[None], True).ranks[0]])
    beaten = [((places <= own).all(axis=1) & (places < own).any(axis=1)).any() for own in places]
    front = [name for name, is_beaten in zip(order, beaten, strict=True) if not is_beaten]
    return TradeOff(
        dict(zip(order, scores.tolist(), strict=True)), dict(zip(order, times.tolist(), strict=True)), front
    )
