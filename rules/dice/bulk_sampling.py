"""Exact sampling of many dice at once, at a cost that depends on the number of outcomes, not of rolls."""

from functools import lru_cache

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from rules.dice.notation import Dice, HitDamage

HpHistogram = tuple[tuple[int, int], ...]  # (hit points, figure count), the most wounded first
IntArray = NDArray[np.int64]
ProbabilityArray = NDArray[np.float64]
HistogramRows = list[tuple[int, int]]
BulkAttackResult = tuple[HistogramRows, HistogramRows, int, int]  # standing, incapacitated, hit count, damage


@lru_cache(maxsize=64)
def compute_distribution(dice: Dice) -> tuple[IntArray, ProbabilityArray]:
    """Return every total that `dice` can roll, and the probability of each."""
    probabilities = np.ones(1)
    for _, faces in dice.individual_dice:
        # Convolving with a uniform die is a moving sum, which takes linear time even for 100d1000.
        sums = np.cumsum(np.concatenate((probabilities, np.zeros(faces - 1))))
        sums[faces:] -= sums[:-faces].copy()
        probabilities = np.maximum(sums, 0) / faces
    return dice.minimum + dice.multiplier * np.arange(len(probabilities)), probabilities / probabilities.sum()


@lru_cache(maxsize=256)
def _compute_damage_distribution(hit: HitDamage, hit_probability: float) -> tuple[IntArray, ProbabilityArray]:
    """Return the possible damage values of one attack, and their probabilities. Index 0 is the miss."""
    totals, probabilities = compute_distribution(hit.dice or Dice())
    is_possible = probabilities > 0
    # `HitDamage.compute_damage`, vectorized over all totals.
    damage = (
        np.maximum(np.maximum(totals[is_possible], 1) * hit.half_multiples // 2, 1) * bool(hit.dice) + hit.extra_damage
    )
    return np.concatenate(([0], damage)), np.concatenate(
        ([1 - hit_probability], probabilities[is_possible] * hit_probability)
    )


def sample_total_damage(generator: Generator, dice: Dice, hit_count: int) -> int:
    """Return the total damage of `hit_count` rolls of `dice`, each at least 1."""
    damage, probabilities = _compute_damage_distribution(HitDamage(dice), 1.0)
    return int(generator.multinomial(hit_count, probabilities) @ damage)


def sample_attacks(
    generator: Generator, histogram: HpHistogram, attacks_per_figure: int, hit_probability: float, hit: HitDamage
) -> BulkAttackResult:
    """Sample `attacks_per_figure` attacks on every figure in `histogram`.

    The cheapest of three equivalent algorithms is used.
    """
    damage, probabilities = _compute_damage_distribution(hit, hit_probability)
    figure_count = sum([count for _, count in histogram])
    wave_cost = (
        attacks_per_figure
        * min(histogram[-1][0], len(histogram) + (attacks_per_figure - 1) * int(damage[-1]), figure_count)
        * len(damage)
    )
    if wave_cost + (attacks_per_figure - 1) * 500 <= figure_count * min(attacks_per_figure, len(damage)):
        return _sample_in_waves(
            generator, histogram, attacks_per_figure, damage, probabilities, hit.incapacitation_probability
        )
    hp, counts = np.array(histogram).T
    if len(damage) <= attacks_per_figure:
        samples = generator.multinomial(attacks_per_figure, probabilities, size=figure_count)
        hit_counts, damage_taken = attacks_per_figure - samples[:, 0], samples @ damage
    else:
        outcome_indexes = generator.choice(len(damage), size=(figure_count, attacks_per_figure), p=probabilities)
        hit_counts, damage_taken = (outcome_indexes > 0).sum(axis=1), damage[outcome_indexes].sum(axis=1)
    remaining_hp = np.maximum(np.repeat(hp, counts) - damage_taken, 0)
    incapacitated: HistogramRows = []
    if hit.incapacitation_probability:
        failed = generator.random(figure_count) >= (1 - hit.incapacitation_probability) ** hit_counts
        remaining_hp, incapacitated = remaining_hp[~failed], _build_rows(np.bincount(remaining_hp[failed]))
    return _build_rows(np.bincount(remaining_hp)), incapacitated, int(hit_counts.sum()), int(damage_taken.sum())


def _sample_in_waves(
    generator: Generator,
    histogram: HpHistogram,
    attacks_per_figure: int,
    damage: IntArray,
    probabilities: ProbabilityArray,
    incapacitation_probability: float,
) -> BulkAttackResult:
    """Sample one attack per figure in each pass, with a single draw for all figures that have equal hit points."""
    # The common first attack on an undamaged unit: too small for arrays
    if attacks_per_figure == len(histogram) == 1 and not incapacitation_probability:
        [(starting_hp, figure_count)], amounts = histogram, damage.tolist()
        damage_counts = list(zip(amounts, generator.multinomial(figure_count, probabilities).tolist(), strict=True))
        rows = [(starting_hp - amount, count) for amount, count in damage_counts]
        return rows, [], figure_count - damage_counts[0][1], sum([amount * count for amount, count in damage_counts])
    hp, counts = np.array(histogram).T
    # Figures that failed a save still take the remaining attacks. This offset to their hit points keeps them separate.
    incapacitated_offset = histogram[-1][0] + 1
    outcome_counts = np.zeros(len(damage), dtype=np.int64)
    for _ in range(attacks_per_figure):
        samples = generator.multinomial(counts, probabilities)
        outcome_counts += samples.sum(axis=0)
        if incapacitation_probability:
            wounded_hp = np.maximum(hp[:, None] % incapacitated_offset - damage, 0)
            failed_saves = generator.binomial(samples, incapacitation_probability)
            failed_saves[:, 0] = 0
            hp_after = np.concatenate(
                (wounded_hp + (hp - hp % incapacitated_offset)[:, None], wounded_hp + incapacitated_offset)
            )
            samples = np.concatenate((samples - failed_saves, failed_saves))
        else:
            hp_after = np.maximum(hp[:, None] - damage, 0)
        counts_by_hp = np.bincount(hp_after.ravel(), samples.ravel()).astype(np.int64)
        hp = counts_by_hp.nonzero()[0]
        counts = counts_by_hp[hp]
    return (
        _build_rows(counts_by_hp[:incapacitated_offset]),
        _build_rows(counts_by_hp[incapacitated_offset:]) if incapacitation_probability else [],
        int(outcome_counts[1:].sum()),
        int(outcome_counts @ damage),
    )


def _build_rows(figures_by_hp: IntArray) -> list[tuple[int, int]]:
    """Convert an array of figure counts indexed by hit points to histogram rows."""
    hp = figures_by_hp.nonzero()[0]
    return list(zip(hp.tolist(), figures_by_hp[hp].tolist(), strict=True))
