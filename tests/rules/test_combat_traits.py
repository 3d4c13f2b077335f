"""The traits that change how a unit fights or heals."""

import pytest

from rules import rulings
from rules.dice.notation import parse_dice
from rules.model.house_rules import METHOD_DESCRIPTIONS
from tests.support.battle_factory import (
    DUMMY_STATS,
    HIGH_HP_STATS,
    build_battle,
    list_unit_events,
    order_unit,
    run_scripted_round,
)

TROLL_STATS = DUMMY_STATS | {"hp": 30, "hd": "6+3", "morale": 10, "traits": "regenerates 3, trollish"}


def test_each_standing_figure_regenerates_up_to_its_full_hit_points():
    thouls = DUMMY_STATS | {"hp": 13, "traits": "regenerates 3", "wounds": "2 at 4, 1 at 12", "starting": 5}
    battle = build_battle(("A", "1", 4, thouls), ("B", "2", 1, DUMMY_STATS))
    (healed,) = list_unit_events(run_scripted_round(battle), "A", "heal")
    assert (battle.units[0].hp_histogram, healed.hp) == (((7, 2), (13, 2)), 7)


def generate_troll_hp(weapons, **rules):
    """Yield a troll's hit points after each round, in which it takes 10 damage from that entry of `weapons`, if any."""
    battle = build_battle(("A", "1", 1, HIGH_HP_STATS), ("B", "2", 1, TROLL_STATS), morale="off", **rules)
    for weapon in weapons:
        battle.units[0] = build_battle(
            ("A", "1", 1, HIGH_HP_STATS | {"damage": f"{weapon} 10" if weapon else "none"})
        ).units[0]
        run_scripted_round(battle, attack=10)
        yield battle.units[1].hp_left


@pytest.mark.parametrize("method", ["attack-roll", "margin", "every-blow"])
@pytest.mark.parametrize(
    ("weapons", "expected_hp"),
    [
        (["sword", "", "", "", ""], [20, 20, 20, 23, 26]),
        (["", "", "sword", "", "", ""], [30, 30, 20, 20, 20, 23]),
        (["sword", "", "sword", "", "sword"], [20, 20, 10, 13, 6]),  # new damage does not restart the delay
        (["sword", "", "", "", "torch", ""], [20, 20, 20, 23, 13, 13]),
        (["acid", "", "", "", ""], [20] * 5),
    ],
)
def test_troll_regenerates_from_the_third_round_after_damage_until_burnt(method, weapons, expected_hp):
    assert list(generate_troll_hp(weapons, method=method)) == expected_hp


@pytest.mark.parametrize(
    ("damage_types", "expected_score"), [((), 10), (("cold",), 10), (("fire",), 8), (("acid",), 8)]
)
def test_fire_or_acid_caps_a_trolls_morale(damage_types, expected_score):
    battle = build_battle(("A", "1", 3, TROLL_STATS), ("B", "2", 1, DUMMY_STATS))
    (check,) = list_unit_events(
        rulings.deal_damage(battle, battle.units[0], parse_dice("30"), damage_type_names=damage_types), "A", "morale"
    )
    assert check.score == expected_score


@pytest.mark.parametrize(
    ("method", "expected_count"), [("attack-roll", 6), ("multiply", 9), ("margin", None), ("every-blow", None)]
)
def test_strikes_last_unit_attacks_with_its_survivors(method, expected_count):
    slow_stats = DUMMY_STATS | {"damage": "pike 1d6", "traits": "strikes-last"}
    battle = build_battle(
        ("A", "1", 20, slow_stats), ("B", "2", 20, HIGH_HP_STATS | {"damage": "4"}), method=method, morale="off"
    )
    attacker_counts = [
        event.attacker_count for event in list_unit_events(run_scripted_round(battle, attack=10), "A", "attack")
    ]
    assert sum(attacker_counts) == (expected_count or battle.units[0].count) < 20


@pytest.mark.parametrize("method", METHOD_DESCRIPTIONS)
def test_charger_deals_double_damage_only_when_charging(method):
    battle = build_battle(
        ("A", "1", 1, HIGH_HP_STATS | {"damage": "horn 20", "traits": "charger"}),
        ("B", "2", 1, DUMMY_STATS | {"hp": 999}),
        method=method,
    )
    order_unit(battle, "A", "charge")
    damages = [list_unit_events(run_scripted_round(battle, attack=d20), "A", "attack")[0].damage for d20 in (8, 10)]
    assert damages == ([26, 11] if method == "multiply" else [40, 20])


@pytest.mark.parametrize("method", METHOD_DESCRIPTIONS)
@pytest.mark.parametrize(("hp_left", "expected_head_count"), [(40, 5), (33, 5), (32, 4), (1, 1)])
def test_a_hydra_has_a_head_for_each_8_hit_points(method, hp_left, expected_head_count):
    battle = build_battle(
        ("Hydra (5 HD)", "1", 1, {"hp_left": hp_left}), ("B", "2", 1, DUMMY_STATS | {"hp": 999}), method=method
    )
    assert run_scripted_round(battle)[-1].routine.count("1d10") == expected_head_count


@pytest.mark.parametrize(
    ("method", "d20", "expected_count"),
    [("attack-roll", 10, 6), ("attack-roll", 9, 13), ("multiply", 0, 9), ("margin", 1, 20)],
)
def test_each_bee_that_hits_dies(method, d20, expected_count):
    bees = HIGH_HP_STATS | {"hp": 2, "damage": "sting 1d3", "traits": "dies-stinging"}
    battle = build_battle(("A", "1", 20, bees), ("B", "2", 20, DUMMY_STATS | {"hp": 99}), method=method, morale="off")
    run_scripted_round(battle, attack=d20)
    assert battle.units[0].count == expected_count


def test_under_margin_a_bee_dies_for_each_defender_that_is_stung():
    bees = HIGH_HP_STATS | {"hp": 2, "damage": "sting 1d3", "traits": "dies-stinging"}
    battle = build_battle(("A", "1", 20, bees), ("B", "2", 5, DUMMY_STATS | {"hp": 99}), method="margin", morale="off")
    run_scripted_round(battle, attack=10)
    assert battle.units[0].count == 15
