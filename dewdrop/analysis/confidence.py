"""How likely a name is to be right as a person, a place or an organisation: logistic regressions on its clues.

`benchmarks/entities.py --fit` makes confidence.json, and chooses the threshold.
"""

import json
import math
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

Clues = dict[str, float]
LEAST_SHOWN = 0.3  # A curator is not asked about a less likely name.
LEAST_CHANCE = 0.005  # No one source of evidence is trusted to be surer than this.


@cache
def fitted() -> dict[str, Any]:
    found: dict[str, Any] = json.loads((files(__package__) / "confidence.json").read_bytes())
    return found


def threshold() -> float:
    """The least confidence of a published name."""
    return float(fitted()["threshold"])


def log_odds(chance: float) -> float:
    """Scaled to lie between -1 and 1, like other clues."""
    return math.log((chance + LEAST_CHANCE) / (1 - chance + LEAST_CHANCE), 1 / LEAST_CHANCE)


def chances(model: str, clues: Mapping[str, float]) -> list[float]:
    """For a person, a place and an organisation. What is left is the chance that it is wrong as any of them."""
    weights = fitted()["models"][model]
    person = place = body = 0.0
    for clue, value in clues.items():
        if value and (weight := weights.get(clue)):
            person, place, body = person + value * weight[0], place + value * weight[1], body + value * weight[2]
    odds = [math.exp(score) for score in (person, place, body)]
    return [one / (1 + sum(odds)) for one in odds]
