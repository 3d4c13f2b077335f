"""Tests of surrender and stalemate in the round and in forecasts."""

from dataclasses import replace

import pytest

from rules import rulings
from rules.aftermath import build_survivors, compute_experience
from rules.combat.round import fight_round, fight_rounds
from rules.combat.stalemate import find_public_stalemate
from rules.fog.battle_view import build_battle_view
from rules.fog.visibility import GM_VIEWER, PUBLIC_VIEWER
from rules.odds.forecast import forecast
from tests.support.battle_factory import DUMMY_STATS, build_battle, order_unit, run_scripted_round
from tests.support.battlefield_factory import add_unit, build_field_battle

IMMUNE_STATS = {"hp": 40, "ac": "5", "damage": "1d6", "traits": "only fire"}


def test_a_surrender_order_takes_effect_before_any_attack_in_the_round_and_in_the_forecast():
    battle = build_battle(("Orcs", "A", 20), ("Veterans", "B", 5))
    order_unit(battle, "Orcs", "surrender")
    odds = forecast(battle, 100)
    assert (odds.wins["B"], odds.losses["A"].mean, odds.losses["B"].mean) == (1, 20, 0)
    fight_round(battle)
    assert [(unit.status, unit.count) for unit in battle.units] == [("surrendered", 20), ("fighting", 5)]
    assert battle.is_decided and compute_experience(battle, GM_VIEWER)["B"] == 20 * 10
    assert [unit.name for unit in build_survivors(battle)] == ["Veterans"]


def test_a_rallied_unit_does_not_surrender_again():
    battle = build_battle(("Men", "A", 20, DUMMY_STATS), ("Others", "B", 5, DUMMY_STATS))
    order_unit(battle, "Men", "surrender")
    fight_round(battle)
    rulings.rally_unit(battle, battle.units[0])
    fight_round(battle)
    assert battle.units[0].is_fighting


@pytest.mark.parametrize(
    ("layout", "traits", "southern_options", "expected_status"),
    [
        ("North / Mid / South", "", {}, "surrendered"),
        ("North / Mid / South", "flying", {}, "routed"),
        ("North / Mid / South", "", {"hidden": "yes"}, "routed"),
        ("North / Mid, Lane / South", "", {}, "routed"),
        ("North / Mid, Lake (impassable) / South", "", {}, "surrendered"),
    ],
)
def test_a_routing_unit_surrenders_only_if_enemies_occupy_every_exit(layout, traits, southern_options, expected_status):
    battle = build_field_battle(
        layout,
        ("Men", "A", 20, DUMMY_STATS | {"place": "Mid", "traits": traits, "checks_owed": 1, "owner": "<@1>"}),
        ("Northerners", "B", 5, DUMMY_STATS | {"place": "North"}),
        ("Southerners", "B", 5, DUMMY_STATS | {"place": "South"} | southern_options),
    )
    ruled_battle = battle.copy()
    rulings.rout_unit(ruled_battle, ruled_battle.units[0])
    run_scripted_round(battle, morale=12)
    assert battle.units[0].status == ruled_battle.units[0].status == expected_status


@pytest.mark.parametrize(
    ("options", "expected_reason"),
    [
        (IMMUNE_STATS, "no-harm"),
        (IMMUNE_STATS | {"damage": "torch 1d2"}, None),
        (IMMUNE_STATS | {"powers": "fireball x9"}, None),
        (DUMMY_STATS | {"traits": "out-of-reach"}, "no-reach"),
    ],
)
def test_a_stalemate_needs_every_unit_to_be_unable_to_harm_or_reach(options, expected_reason):
    battle = build_battle(("Reds", "A", 50, IMMUNE_STATS), ("Others", "B", 1, options | {"hp": 9_000}), morale="off")
    assert build_battle_view(battle, PUBLIC_VIEWER).stalemate is None
    round_count = len(list(fight_rounds(battle, 3)))
    assert build_battle_view(battle, PUBLIC_VIEWER).stalemate == expected_reason
    assert round_count == (1 if expected_reason else 3)


@pytest.mark.parametrize(
    ("options", "goal", "expected_reason"),
    [({}, None, "no-reach"), ({"missile": "longbow 1d6"}, None, None), ({}, "North", None)],
)
def test_fixed_units_out_of_range_are_in_a_stalemate_unless_a_goal_is_pending(options, goal, expected_reason):
    stats = {"hp": 500, "damage": "1d6", "traits": "fixed"}
    battle = build_field_battle(
        "North / South",
        ("Tower", "A", 1, stats | options | {"place": "North"}),
        ("Ram", "B", 1, stats | {"place": "South"}),
        goal=goal,
        by=goal and 5,
    )
    fight_round(battle)
    assert build_battle_view(battle, PUBLIC_VIEWER).stalemate == expected_reason


@pytest.mark.parametrize("secret_option", [{"hidden": "yes"}, {"arrives": 9}])
def test_a_reserve_prevents_a_stalemate_only_in_the_gms_view(secret_option):
    battle = build_battle(("Reds", "A", 5, IMMUNE_STATS), ("Blues", "B", 5, IMMUNE_STATS))
    assert (forecast(battle, 50).draw, forecast(battle, 50).rounds.high) == (1, 1)
    baseline = battle.copy()
    add_unit(battle, "Torchbearers", "B", 50, IMMUNE_STATS | {"damage": "torch 1d8"} | secret_option)
    assert list(fight_rounds(battle, 5)) == list(fight_rounds(baseline, 5))
    assert build_battle_view(battle, PUBLIC_VIEWER) == build_battle_view(baseline, PUBLIC_VIEWER)
    assert build_battle_view(battle, GM_VIEWER).stalemate is None and forecast(battle, 50).wins["B"] > 0.9


@pytest.mark.parametrize("index", range(3))
@pytest.mark.parametrize(
    ("side", "difference"),
    [("A", {"damage": "torch of fire 1d6"}), ("A", {"powers": "fireball"}), ("B", {"traits": "unliving"})],
)
def test_one_different_unit_among_many_breaks_a_stalemate(side, difference, index):
    units = [(f"{name}{hp}", name, 1, IMMUNE_STATS | {"hp": hp, "hd": 2}) for name in "AB" for hp in (5, 6)]
    assert find_public_stalemate(replace(build_battle(*units), round=1)) == "no-harm"
    units.insert(2 * index, ("Other", side, 1, IMMUNE_STATS | {"hd": 2} | difference))
    assert find_public_stalemate(replace(build_battle(*units), round=1)) is None
