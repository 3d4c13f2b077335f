"""Predicates that the round shares with the roster, forecasts and views."""

import pytest

from rules.combat.context import CombatContext
from rules.combat.order_feasibility import can_harm
from rules.combat.round import fight_rounds
from rules.model import limits
from rules.odds.forecast import forecast
from tests.support.battle_factory import build_battle, order_unit

STATS = {"ac": 5, "hd": 1, "hp": 500, "morale": 12, "damage": "1d2"}


@pytest.mark.parametrize(
    ("options", "target_traits", "expected", "expected_by_default"),
    [
        ({}, "", True, True),
        ({}, "needs-magic", False, False),
        ({"missile": "magic sling 1d4"}, "needs-magic", True, True),
        ({"powers": "fireball"}, "needs-magic", True, True),
        ({"damage": "sword 1d8 or magic lance 1d6"}, "needs-magic", True, False),
        ({"damage": "none", "powers": "gaze"}, "", True, False),
        ({"damage": "none", "powers": "blight"}, "", False, True),
        ({"damage": "none", "powers": "bless"}, "", False, False),
    ],
)
def test_can_harm_counts_weapons_and_offensive_powers(options, target_traits, expected, expected_by_default):
    attacker, target = build_battle(
        ("A", "1", 1, STATS | options), ("B", "2", 1, STATS | {"traits": target_traits})
    ).units
    assert can_harm(attacker, target) == expected
    assert can_harm(attacker, target, as_default_action=True) == expected_by_default


@pytest.mark.parametrize("autoplay", [False, True])
def test_owned_units_choose_their_own_action_only_in_autoplay(autoplay):
    battle = build_battle(
        ("Unowned", "1", 1, STATS),
        ("Owned", "1", 1, STATS | {"owner": "<@1>"}),
        ("Hero", "1", 1, STATS | {"traits": "hero"}),
        ("Ordered", "2", 1, STATS),
    )
    order_unit(battle, "Ordered", "attack")
    context = CombatContext(battle, battle.create_round_roller(), autoplay=autoplay)
    assert [context.chooses_own_action(unit) for unit in battle.units] == [True, autoplay, True, False]


@pytest.mark.parametrize(
    ("reserve", "expected_round_count"), [({"arrives": 5}, 5), ({"arrives": 6}, 1), ({"hidden": "yes"}, 1)]
)
def test_rounds_wait_only_for_a_reserve_that_arrives_within_them(reserve, expected_round_count):
    battle = build_battle(("A", "1", 1, STATS), ("B", "2", 1, STATS | reserve))
    assert len(list(fight_rounds(battle, 5))) == expected_round_count


def test_forecast_waits_for_a_late_reserve_until_the_round_limit():
    battle = build_battle(("A", "1", 1, STATS), ("B", "2", 1, STATS | {"arrives": limits.MAX_ROUNDS + 1}))
    odds = forecast(battle, 2, seed=1)
    assert (odds.draw, odds.rounds.mean) == (1, limits.MAX_ROUNDS)
