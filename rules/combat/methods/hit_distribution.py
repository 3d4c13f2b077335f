"""Distribution of individual attacks: evenly over a unit's figures, with the remainder on the most wounded."""

from bisect import bisect
from collections.abc import Callable, Sequence
from math import floor

from rules.combat.planned_attack import AttackProfile
from rules.dice.rollers import RandomStream
from rules.model.damage_types import Condition
from rules.model.hp_histogram import HpHistogram, build_histogram, count_figures, split_most_wounded
lazy from rules.dice.bulk_sampling import sample_attacks

MAX_INDIVIDUAL_ATTACKS = 150  # above this, bulk sampling is faster
HistogramRows = list[tuple[int, int]]
# Survivors, incapacitated, hits, damage
HitOutcome = tuple[HpHistogram, tuple[tuple[Condition, HpHistogram], ...], int, int]


def roll_individually(
    random: Callable[[], float], histogram: HpHistogram, attack_count: int, profiles: Sequence[AttackProfile]
) -> HitOutcome:
    """Roll `attack_count` attacks of each of `profiles`, one die at a time. This is the hot path of forecasts."""
    figure_hps, unreached = _expand_histogram(histogram, attack_count * len(profiles))
    incapacitated_rows: dict[Condition, HistogramRows] = {}
    hit_count = damage = 0
    attack_indexes = range(attack_count)
    for profile in profiles:
        if not (figure_count := len(figure_hps)):
            break
        damages = profile.damage_outcomes
        miss_chance = 1 - profile.hit_probability
        incapacitation_chance = profile.hit_damage.incapacitation_probability
        hits_before, failed_indexes = hit_count, []
        for attack_index in attack_indexes:
            if random() >= miss_chance:
                hit_damage = (
                    damages[floor(random() * len(damages))] if damages else profile.hit_damage.roll_damage(random)
                )
                figure_hps[attack_index % figure_count] -= hit_damage
                hit_count += 1
                damage += hit_damage
                if incapacitation_chance and random() < incapacitation_chance:
                    failed_indexes.append(attack_index % figure_count)
        if hit_count == hits_before:
            continue
        for figure_index in failed_indexes:
            if profile.condition and figure_hps[figure_index] > 0:
                incapacitated_rows.setdefault(profile.condition, []).append((figure_hps[figure_index], 1))
                figure_hps[figure_index] = 0
        figure_hps.sort()
        if figure_hps[0] <= 0:
            del figure_hps[: bisect(figure_hps, 0)]
    if not hit_count:
        return histogram, (), 0, 0
    survivors = build_histogram(_build_histogram(figure_hps) + unreached) if unreached else _build_histogram(figure_hps)
    incapacitated = (
        tuple([(condition, build_histogram(rows)) for condition, rows in incapacitated_rows.items()])
        if incapacitated_rows
        else ()
    )
    return survivors, incapacitated, hit_count, damage


def _expand_histogram(histogram: HpHistogram, max_figures: int) -> tuple[list[int], HpHistogram]:
    """Return each figure's hit points in ascending order, and a histogram of the figures not expanded.

    A large unit has only its first `max_figures` expanded.
    """
    figure_hps: list[int] = []
    for hp, count in histogram:
        if count + len(figure_hps) > MAX_INDIVIDUAL_ATTACKS:
            reached, unreached = split_most_wounded(histogram, max_figures)
            return [hp for hp, count in reached for _ in range(count)], unreached
        figure_hps += [hp] * count
    return figure_hps, ()


def _build_histogram(sorted_hps: list[int]) -> HpHistogram:
    rows, start, end = [], 0, len(sorted_hps)
    while start < end:
        stop = bisect(sorted_hps, hp := sorted_hps[start], start)
        rows.append((hp, stop - start))
        start = stop
    return tuple(rows)


def roll_in_bulk(stream: RandomStream, histogram: HpHistogram, attack_count: int, profile: AttackProfile) -> HitOutcome:
    """Sample `attack_count` attacks of `profile`, in time proportional to the rows of `histogram`."""
    attacks_per_figure, remainder = divmod(attack_count, count_figures(histogram))
    rows: HistogramRows = []
    incapacitated_rows: HistogramRows = []
    hit_count = damage = 0
    for figures, attacks_received in zip(
        split_most_wounded(histogram, remainder), (attacks_per_figure + 1, attacks_per_figure), strict=True
    ):
        if not figures or not attacks_received:
            rows += figures
            continue
        survivors, new_incapacitated, new_hits, new_damage = sample_attacks(
            stream.bulk, figures, attacks_received, profile.hit_probability, profile.hit_damage
        )
        rows = rows + survivors
        incapacitated_rows = incapacitated_rows + new_incapacitated
        hit_count = hit_count + new_hits
        damage = damage + new_damage
    incapacitated = build_histogram(incapacitated_rows)
    return (
        build_histogram(rows),
        ((profile.condition, incapacitated),) if profile.condition and incapacitated else (),
        hit_count,
        damage,
    )
