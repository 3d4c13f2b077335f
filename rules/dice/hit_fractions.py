"""Resolves many attacks or saves with one d20: none, a third, two thirds or all of them succeed."""

from functools import lru_cache
from typing import Literal

MAX_ALL_OR_NOTHING_ATTEMPTS = 2  # up to this many attempts, all succeed or all fail


@lru_cache(maxsize=256)
def count_success_faces(target_number: int) -> int:
    """Return how many faces of a d20 reach `target_number`. A 20 always succeeds and a 1 always fails."""
    return min(19, max(1, 21 - target_number))


def get_failure_probability(target_number: int) -> float:
    return 1 - count_success_faces(target_number) / 20


@lru_cache(maxsize=4096)
def get_successes_by_roll(attempt_count: int, target_number: int) -> tuple[int, ...]:
    """Return how many of `attempt_count` attempts succeed, indexed by the d20 roll."""
    if attempt_count <= MAX_ALL_OR_NOTHING_ATTEMPTS:
        return tuple(attempt_count if face > 20 - count_success_faces(target_number) else 0 for face in range(21))
    third = (attempt_count + 1) // 3
    tiers = {"wide": 0, "miss": third, "hit": 2 * third, "great": attempt_count}
    successes = [tiers[classify_margin(face - target_number)] for face in range(21)]
    successes[20] = max(successes[20], third, 2)
    return tuple(successes)


def classify_margin(margin: int) -> Literal["wide", "miss", "hit", "great"]:
    return "wide" if margin <= -10 else "miss" if margin < 0 else "hit" if margin < 10 else "great"
