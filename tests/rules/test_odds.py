"""Tests forecasts against exact enumeration, and against the win rates that the rules were designed for."""

from functools import cache
from itertools import count, product

import pytest

from rules.dice.rollers import ManualRolls
from rules.errors import UserError
from rules.odds.forecast import compute_margin_of_error, forecast, forecast_with_timeout
from rules.odds.simulation import Simulation
from tests.support.battle_factory import build_battle, build_random_battle, order_unit


def compute_exact_win_probability(veterans, bandits):
    """Reimplement `attack-roll` with morale: veterans hit on 13, bandits on 17, and each hit kills one figure."""

    def count_hits(figure_count, target_number, d20):
        if figure_count <= 2:
            return figure_count * (d20 >= target_number)
        third = round(figure_count / 3)
        return max(2 * (d20 == 20), 0 if d20 - target_number <= -10 else third if d20 < target_number else 2 * third)

    def compute_morale_probabilities(start, before, after, score, fearless):
        """Return the probability of not routing, keyed by whether the unit is then fearless."""
        hold_probability, fearless_probability = (0, 1) if fearless else (1, 0)
        pass_probability = sum(a + bandit_count <= score for a, bandit_count in product(range(1, 7), repeat=2)) / 36
        for divisor in (3, 2):
            if (start - before) * divisor < start <= (start - after) * divisor:
                hold_probability, fearless_probability = (
                    hold_probability * (pass_probability - pass_probability / 36),
                    fearless_probability + hold_probability * pass_probability / 36,
                )
        return {False: hold_probability, True: fearless_probability}

    @cache
    def compute_win_probability(veteran_count, bandit_count, veterans_fearless, bandits_fearless):
        total = unchanged_count = 0
        for veteran_d20, bandit_d20 in product(range(1, 21), repeat=2):
            veterans_left, bandits_left = (
                max(0, veteran_count - count_hits(bandit_count, 17, bandit_d20)),
                max(0, bandit_count - count_hits(veteran_count, 13, veteran_d20)),
            )
            if (veterans_left, bandits_left) == (veteran_count, bandit_count):
                unchanged_count += 1
            elif not veterans_left or not bandits_left:
                total += bool(veterans_left)
            else:
                veteran_morale, bandit_morale = (
                    compute_morale_probabilities(veterans, veteran_count, veterans_left, 9, veterans_fearless),
                    compute_morale_probabilities(bandits, bandit_count, bandits_left, 8, bandits_fearless),
                )
                total += sum(veteran_morale.values()) * (1 - sum(bandit_morale.values()))
                total += sum(
                    veteran_morale[x] * bandit_morale[y] * compute_win_probability(veterans_left, bandits_left, x, y)
                    for x in veteran_morale
                    for y in bandit_morale
                    if veteran_morale[x] and bandit_morale[y]
                )
        return total / (400 - unchanged_count)

    return compute_win_probability(veterans, bandits, False, False)


@pytest.mark.parametrize(("veterans", "bandits"), [(4, 6), (6, 12)])
def test_odds_match_exact_enumeration(veterans, bandits):
    battle = build_battle(
        ("Veterans", "Town", veterans, {"hp": 1, "damage": "1"}),
        ("Bandits", "Raiders", bandits, {"hp": 1, "damage": "1"}),
    )
    assert forecast(battle, 400_000, seed=1).wins["Town"] == pytest.approx(
        compute_exact_win_probability(veterans, bandits), abs=0.003
    )


def test_a_duel_under_every_blow_matches_its_formula():
    duellist = {"hp": 1, "attack": 0, "damage": "1d6"}
    battle = build_battle(
        ("A", "A", 1, duellist | {"ac": "[16]"}), ("B", "B", 1, duellist | {"ac": "[11]"}), method="every-blow"
    )
    result = forecast(battle, 20_000, seed=1)
    end_probability = 1 - 0.5 * 0.75
    assert result.wins == pytest.approx(
        {"A": 0.5 * 0.75 / end_probability, "B": 0.25 * 0.5 / end_probability}, abs=0.012
    )
    assert (result.draw, result.rounds.mean) == pytest.approx((0.125 / end_probability, 1 / end_probability), abs=0.025)


MATCHUPS = [
    (("Veterans", 20), ("Bandits", 20), (84, 100, 67, 95)),
    (("Veterans", 20), ("Bandits", 40), (31, 19, 14, 21)),
    (("Ogres", 10), ("Orcs", 60), (7, 0, 32, 1)),
    (("Bandits", 200), ("Bandits 2", 150), (74, 80, 66, 81)),
    (("Veterans", 30), ("Red Dragon", 1), (86, 13, 84, 84)),
]
SIMULATOR_OVERRIDES = {"Red Dragon": {"area": "none"}, "Orcs": {"morale": 6}}


@pytest.mark.parametrize(("first", "second", "percentages"), MATCHUPS)
def test_odds_are_within_three_points_of_an_independent_simulator(first, second, percentages):
    for method, percentage in zip(("attack-roll", "multiply", "margin", "every-blow"), percentages, strict=True):
        battle = build_battle(
            (first[0], "1", first[1]),
            (second[0], "2", second[1], SIMULATOR_OVERRIDES.get(second[0], {})),
            method=method,
        )
        assert forecast(battle, 3_000, seed=1).wins["1"] * 100 == pytest.approx(percentage, abs=3), method


@pytest.mark.parametrize("seed", range(24))
def test_merging_trials_preserves_win_probabilities(seed):
    battle = build_random_battle(seed, method=["attack-roll", "multiply"][seed % 2], approach=0)
    del battle.units[3:]
    for unit in battle.units:
        unit.group_id = None
    assert_merged_trials_match_single_trials(battle, 60, 0.2)


def assert_merged_trials_match_single_trials(battle, trial_count, tolerance):
    simulation = Simulation(battle, seed=1)
    for _ in range(trial_count):
        simulation.run_trials(1)
    for side, probability in forecast(battle, 4 * trial_count, seed=0).wins.items():
        assert simulation.wins[side] / trial_count == pytest.approx(probability, abs=tolerance)


LORD = {"ac": "2", "hp": 20, "hd": "4", "traits": "hero", "joined": "Veterans"}


@pytest.mark.parametrize(
    "units",
    [
        [("Ghouls", "1", 6), ("Hobgoblins", "2", 16)],
        [("Giant Scorpion", "1", 2), ("Troll", "2", 2)],
        [("Veterans", "1", 8), ("Lord", "1", 1, LORD), ("Ghouls", "2", 6)],
        [("Cleric", "1", 1, {"stats": "Cleric 3"}), ("Veterans", "1", 5), ("Ghouls", "2", 5)],
        [("Basilisk", "1", 1), ("Veterans", "2", 30)],
    ],
    ids=lambda units: units[0][0],
)
def test_merging_trials_preserves_win_probabilities_in_close_battles_with_traits(units):
    assert_merged_trials_match_single_trials(build_battle(*units), 800, 0.06)


def test_a_forecast_follows_orders_and_reserves_without_modifying_the_battle():
    hero = {"ac": "9", "hp": 1, "traits": "hero"}
    battle = build_battle(("Page", "Town", 1, hero), ("Veterans", "Town", 300, {"arrives": 1}), ("Ogres", "Horde", 3))
    battle.units[2].manual_rolls = ManualRolls(1)
    order_unit(battle, "Ogres", target="Page")
    before = battle.copy()
    result = forecast(battle, 2_000, seed=1)
    assert battle == before and result.trials == 2_000
    assert result.wins["Town"] == 1 and result.losses["Horde"].high == 3
    assert result.heroes["Page"] == pytest.approx(1 - 0.2**3, abs=0.006)  # each of three ogres misses on 1 to 4


def test_a_forecast_reveals_hidden_units_and_casts_a_players_spells():
    battle = build_battle(("Veterans", "Town", 3_000, {"hidden": "yes", "attack": 20}), ("Ogres", "Horde", 3))
    assert forecast(battle, 500, seed=1).losses["Town"].mean == 0
    wizard = {"ac": "9", "hp": 1, "traits": "hero", "damage": "none", "powers": "sleep", "owner": "<@1>"}
    battle = build_battle(("Wizard", "Town", 1, wizard), ("Orcs", "Horde", 2), approach=1)
    assert forecast(battle, 500, seed=1).wins["Town"] == 1


def test_a_stalemate_is_a_draw_after_one_round():
    result = forecast(build_battle(("Shrieker", "1", 1), ("Draft Horse", "2", 1)), 5_000)
    assert (result.draw, result.rounds.mean) == (1, 1)


def test_sampling_stops_at_the_target_margin_or_the_timeout():
    battle = build_battle(("Veterans", "1", 20), ("Bandits", "2", 30))
    assert max(forecast_with_timeout(battle, 2, lambda: 0).margins.values()) <= 0.01
    assert forecast_with_timeout(build_battle(("Veterans", "1", 200), ("Bandits", "2", 3)), 2, lambda: 0).trials < 2_000
    assert forecast_with_timeout(battle, 2, count().__next__).trials == 2
    assert compute_margin_of_error(1, 100) == pytest.approx(0.037, abs=0.001)


def test_forecast_requires_two_sides():
    with pytest.raises(UserError, match="two sides"):
        forecast(build_battle(("Orcs", "1", 3)))


def test_a_hidden_hero_waits_for_the_group_that_it_has_joined():
    hero = {
        "ac": "0",
        "hp": 900,
        "attack": 30,
        "damage": "900",
        "traits": "hero",
        "hidden": "yes",
        "joined": "Veterans",
    }
    battle = build_battle(("Veterans", "1", 20, {"arrives": 4}), ("Lord", "1", 1, hero), ("Kobold", "2", 1))
    assert forecast(battle, 200, seed=1).rounds.low == 4
