"""Searches for the figure count that gives a side a requested probability of winning."""

from dataclasses import dataclass
from math import sqrt

from rules.armies.unit_update import update_unit
from rules.battle import Battle
from rules.combat.morale import waive_morale_thresholds
from rules.combat.order_feasibility import can_harm
from rules.errors import UserError
from rules.model import limits
from rules.model.unit import Unit
from rules.odds.forecast import TARGET_MARGIN, TimeSource, create_simulation, run_until_precise
from rules.odds.simulation import Simulation
from rules.odds.win_curve import BalanceSample, find_crossing, fit_win_curve

COARSE_MARGIN = 0.08  # a margin of error that is small enough to rule out most counts
EXPECTED_SAMPLE_COUNT = 16
PROBABILITY_TOLERANCE = 0.05
MAX_FIGURES_PER_ENEMY_HP = 25  # the search limit: about 100 figures for each enemy hit die


@dataclass(frozen=True, slots=True)
class BalanceResult:
    best: BalanceSample  # the sample whose fitted probability is nearest to the target
    count_range: tuple[int, int] | None  # the least and greatest sampled counts that match the target, if any do
    across_jump: BalanceSample | None  # if none match: the neighbour of `best` on the other side of the target
    max_count: int  # the search limit
    can_harm_enemy: bool


def find_balanced_count(
    battle: Battle,
    unit: Unit,
    target_probability: float,
    timeout_seconds: float,
    time_source: TimeSource,
    seed: int | None = None,
) -> BalanceResult:
    """Search for the count of `unit` at which its side wins with `target_probability`, for about `timeout_seconds`."""
    if unit.is_hero:
        raise UserError(f"{unit.name} is a hero, and there can be only one. Balance another unit.")
    if not unit.is_in_play:
        raise UserError(f"{unit.name} is out of the fight ({unit.status}), so its size changes nothing.")
    end_time, seconds_per_sample = time_source() + timeout_seconds, timeout_seconds / EXPECTED_SAMPLE_COUNT
    enemies = [other for other in battle.units if other.side != unit.side and other.is_in_play]
    max_count = min(
        limits.MAX_FIGURES - (unit.starting_count - unit.count),
        max(unit.count, MAX_FIGURES_PER_ENEMY_HP * sum(enemy.hp_left for enemy in enemies)),
    )
    sampler, tolerance = _Sampler(battle, unit, time_source, seed), _get_tolerance(target_probability)
    samples = sampler.samples
    sampler.sample_count(unit.count, seconds_per_sample, target_probability)
    while count := _choose_next_count(samples, target_probability, unit.count, max_count):
        sampler.sample_count(count, seconds_per_sample, target_probability)
    # Locate the ends of the range, in turns, while time remains.
    while time_source() < end_time - 2 * seconds_per_sample and (
        probabilities_by_count := {
            count: probability
            for probability in (target_probability - tolerance, target_probability + tolerance, target_probability)
            if (count := _choose_next_count(samples, probability, unit.count, max_count))
        }
    ):
        for count, probability in probabilities_by_count.items():
            sampler.sample_count(count, seconds_per_sample, probability)
    for count in find_crossing(fit_win_curve(samples.values()), target_probability):
        if count and (remaining_seconds := end_time - time_source()) > 0:
            sampler.sample_count(count, remaining_seconds / 2)
    return summarize_samples(
        samples,
        target_probability,
        unit.count,
        max_count,
        can_harm_enemy=any(can_harm(unit, enemy) for enemy in enemies),
    )


def summarize_samples(
    samples: dict[int, BalanceSample],
    target_probability: float,
    current_count: int,
    max_count: int,
    *,
    can_harm_enemy: bool,
) -> BalanceResult:
    """Fit a curve to `samples`, which are keyed by count, and read the best count and the range from it.

    Of the counts that are as near to `target_probability` as sampling can tell, the best is nearest to `current_count`.
    """
    curve = fit_win_curve(samples.values())
    distances = {count: abs(fitted - target_probability) for count, fitted in curve.items()}
    matching_counts = [
        count
        for count, distance in distances.items()
        if 0 < curve[count] < 1
        and distance <= max(_get_tolerance(target_probability), samples[count].margin_of_error)
        and not samples[count].is_imprecise
    ]
    crossing_counts = [count for count in find_crossing(curve, target_probability) if count]
    has_jump = not matching_counts and len(crossing_counts) == 2
    candidates = matching_counts or (crossing_counts if has_jump else list(curve))
    max_distance = min((distances[count] for count in candidates), default=0) + TARGET_MARGIN
    best_count = min(
        (count for count in candidates if distances[count] <= max_distance),
        key=lambda count: abs(count - current_count),
        default=current_count,
    )
    return BalanceResult(
        best=samples[best_count],
        count_range=(matching_counts[0], matching_counts[-1]) if matching_counts else None,
        across_jump=next(samples[count] for count in crossing_counts if count != best_count) if has_jump else None,
        max_count=max_count,
        can_harm_enemy=can_harm_enemy,
    )


def _get_tolerance(target_probability: float) -> float:
    return min(PROBABILITY_TOLERANCE, target_probability / 2, (1 - target_probability) / 2)


def _choose_next_count(
    samples: dict[int, BalanceSample], probability: float, current_count: int, max_count: int
) -> int | None:
    """Return the next count to sample to locate where the fitted curve crosses `probability`, or None if done.

    Expand in growing steps until the crossing is bracketed, and then bisect it to within one figure or 1%.
    """
    lower, upper = find_crossing(fit_win_curve(samples.values()), probability)
    smallest, largest = min(samples), max(samples)
    if lower and upper:
        midpoint = min(max(round(sqrt(lower * upper)), lower + 1), upper - 1)
        return None if upper - lower <= max(1, lower // 100) or midpoint in samples else midpoint
    if not upper and largest < max_count:
        return min(max_count, largest * max(2, largest // current_count))
    if not lower and smallest > 1:
        return max(1, smallest // max(2, current_count // smallest))
    return None


class _Sampler:
    """Simulates a battle with one unit resized. Sampling a count again adds to its earlier trials."""

    def __init__(self, battle: Battle, unit: Unit, time_source: TimeSource, seed: int | None) -> None:
        self.samples: dict[int, BalanceSample] = {}
        self._battle, self._unit, self._time_source, self._seed = battle, unit, time_source, seed
        self._simulations: dict[int, Simulation] = {}

    def sample_count(self, count: int, timeout_seconds: float, probability: float | None = None) -> None:
        """Run trials with `count` figures, and update `samples`. Stop early if clearly off `probability`."""
        if count not in self._simulations:
            self._simulations[count] = self._create_simulation(count)
        simulation = self._simulations[count]
        end_time = self._time_source() + timeout_seconds
        for max_margin in (COARSE_MARGIN, TARGET_MARGIN):
            run_until_precise(simulation, max_margin, end_time - self._time_source(), self._time_source)
            sample = self.samples[count] = BalanceSample(
                count, simulation.outcomes.total(), simulation.wins[self._unit.side], simulation.wins[None]
            )
            if probability and abs(sample.win_probability - probability) > 2 * sample.margin_of_error:
                break

    def _create_simulation(self, count: int) -> Simulation:
        battle = self._battle.copy()
        resized_unit = battle.get_unit(self._unit.id)
        update_unit(resized_unit, {"count": str(count)}, battle)
        waive_morale_thresholds(resized_unit, battle.rules)
        return create_simulation(battle, self._seed)
