"""The fitted win curve, and the count and range that balancing reads from it."""

from itertools import count
from random import Random

import pytest

from rules.odds.balance import find_balanced_count, summarize_samples
from rules.odds.forecast import forecast
from rules.odds.win_curve import BalanceSample, fit_win_curve
from tests.support.battle_factory import build_battle


def summarize_percentages(percentages_by_count, current_count, trial_count=1_000):
    samples = {
        figure_count: BalanceSample(figure_count, trial_count, trial_count * percentage // 100, 0)
        for figure_count, percentage in percentages_by_count.items()
    }
    return summarize_samples(samples, 0.5, current_count, 1_000, can_harm_enemy=True)


@pytest.mark.parametrize("seed", range(20))
def test_curve_equals_the_max_min_formula_of_isotonic_regression(seed):
    random = Random(seed)
    trial_counts = [random.randint(1, 50) for _ in range(8)]
    win_counts = [random.randint(0, trial_count) for trial_count in trial_counts]
    expected = [
        max(
            min(sum(win_counts[start:end]) / sum(trial_counts[start:end]) for end in range(index + 1, 9))
            for start in range(index + 1)
        )
        for index in range(8)
    ]
    samples = [BalanceSample(index + 1, trial_counts[index], win_counts[index], 0) for index in range(8)]
    assert list(fit_win_curve(reversed(samples)).values()) == pytest.approx(expected)


def test_noise_does_not_add_figures_to_a_side_that_is_ahead():
    result = summarize_percentages({27: 38, 28: 46, 29: 49, 30: 55, 31: 50, 32: 61}, current_count=30)
    assert (result.best.count, result.count_range) == (29, (28, 31))


def test_jump_over_the_target_gives_both_neighbours_and_no_range():
    result = summarize_percentages({5: 0, 9: 0, 10: 100, 20: 100}, current_count=20)
    assert (result.best.count, result.across_jump.count, result.count_range) == (10, 9, None)


def test_imprecise_samples_give_no_range():
    result = summarize_percentages({9: 40, 10: 50, 11: 60}, current_count=10, trial_count=10)
    assert result.best.is_imprecise and result.count_range is None


def test_balanced_count_agrees_with_an_independent_forecast():
    battle = build_battle(("Bandits", "1", 3), ("Brigands", "2", 30))
    result = find_balanced_count(battle, battle.units[0], 0.4, 2, lambda: 0, seed=1)
    for figure_count in (result.best.count, *result.count_range):
        wins = forecast(build_battle(("Bandits", "1", figure_count), ("Brigands", "2", 30)), 3_000, seed=2).wins
        assert wins["1"] / sum(wins.values()) == pytest.approx(0.4, abs=0.07)


def test_no_count_is_offered_against_an_enemy_that_the_unit_cannot_harm():
    battle = build_battle(("Militia", "1", 40), ("Wights", "2", 5))
    militia_result, wights_result = (
        find_balanced_count(battle, unit, 0.5, 2, count(0, 0.1).__next__, seed=1) for unit in battle.units
    )
    assert (militia_result.best.count, militia_result.max_count) == (40, 25 * 5 * 13)
    assert not militia_result.can_harm_enemy and wights_result.can_harm_enemy
    assert not any(result.count_range or result.across_jump for result in (militia_result, wights_result))
