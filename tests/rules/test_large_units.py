"""Limits on large units: the house rule `ranks`, and how many enemies a unit on walls blocks."""

import pytest

from rules.combat.blocking import find_blocker
from rules.combat.round import fight_round
from rules.model.house_rules import METHOD_DESCRIPTIONS
from rules.odds.forecast import forecast
from rules.orders import give_order
from tests.support.battle_factory import HIGH_HP_STATS, build_battle, list_unit_events
from tests.support.battlefield_factory import add_unit, build_field_battle


def count_attackers(battle, name="A"):
    return [event.attacker_count for event in list_unit_events(fight_round(battle), name, "attack")]


@pytest.mark.parametrize("method", METHOD_DESCRIPTIONS)
@pytest.mark.parametrize("weapon", ["sword 1d8", "longbow 1d6"])
@pytest.mark.parametrize(("count", "expected"), [(1, 1), (99, 99), (100, 100), (101, 101), (104, 101), (1000, 325)])
def test_ranks_limit_attackers(method, weapon, count, expected):
    attackers = ("A", "1", count, HIGH_HP_STATS | {"damage": weapon})
    assert count_attackers(build_battle(attackers, ("Orcs", "2", 50), method=method, ranks=True)) == [expected]


def test_ranks_are_off_by_default():
    assert count_attackers(build_battle(("A", "1", 1000, HIGH_HP_STATS), ("Orcs", "2", 50))) == [1000]


@pytest.mark.parametrize(("front", "expected"), [(40, 40), (400, 325)])
def test_the_lower_of_front_and_ranks_applies(front, expected):
    battle = build_battle(("A", "1", 1000, HIGH_HP_STATS | {"front": front}), ("Orcs", "2", 50), ranks=True)
    assert count_attackers(battle) == [expected]


def test_walls_admit_a_quarter_of_the_whole_unit_under_ranks():
    units = ("Orcs", "2", 50, {"place": "Wall"}), ("A", "1", 1000, HIGH_HP_STATS | {"place": "Wall"})
    assert count_attackers(build_field_battle("Camp / Wall", *units, ranks=True)) == [250]


def test_hero_share_comes_out_of_the_rank_limit():
    hero = ("Lord", "2", 1, {"stats": "Fighter 9", "joined": "Orcs"})
    assert count_attackers(build_battle(("A", "1", 1000, HIGH_HP_STATS), ("Orcs", "2", 50), hero, ranks=True)) == [
        322,
        3,
    ]


def test_ranks_count_the_survivors_of_a_first_strike():
    battle = build_battle(("A", "1", 1000, {"stats": "Orc"}), ("B", "2", 100, {"stats": "Pikeman"}), ranks=True)
    (attack,) = list_unit_events(fight_round(battle), "A", "attack")
    assert attack.figure_count < 1000 and attack.attacker_count == 100 + (attack.figure_count - 97) // 4


def test_equal_units_have_no_size_modifier_under_margin_with_ranks():
    battle = build_battle(("A", "1", 1000, HIGH_HP_STATS), ("B", "2", 1000, HIGH_HP_STATS), method="margin", ranks=True)
    assert [(event.engaged_counts, event.size_modifier) for event in fight_round(battle)] == [((325, 325), 0)] * 2


def test_ranks_make_a_big_battle_last_three_rounds():
    without_ranks, with_ranks = (
        forecast(
            build_battle(("Elves", "1", 1000), ("Goblins", "2", 6000), ranks=ranks), trials=500, seed=1
        ).rounds.mean
        for ranks in (False, True)
    )
    assert without_ranks < 2 and with_ranks >= 3


@pytest.mark.parametrize(
    ("defender", "enemies", "expected"),
    [
        ((1, {"hd": "1"}), [(20, "1")], [True]),
        ((1, {"hd": "1"}), [(21, "1")], [False]),
        ((3, {"hd": "1"}), [(60, "8")], [True]),
        ((1, {"hd": "9"}), [(45, "1")], [True]),
        ((1, {"hd": "9"}), [(46, "1")], [False]),
        ((1, {"hd": "9"}), [(23, "2")], [False]),
        ((2, {"hd": "1"}), [(30, "1"), (11, "1"), (10, "1")], [True, False, True]),
        ((1, {"hd": "1", "front": 4}), [(5000, "1")], [True]),
    ],
)
def test_wall_blocking_capacity(defender, enemies, expected):
    battle = build_field_battle(
        "Camp / Wall / Yard", ("Guard", "1", defender[0], defender[1] | {"ac": 5, "place": "Wall"})
    )
    battle.round = 1
    units = [
        add_unit(battle, f"E{index}", "2", count, {"ac": 5, "hd": hit_dice, "place": "Wall"}).unit
        for index, (count, hit_dice) in enumerate(enemies)
    ]
    assert [bool(find_blocker(battle, unit)) for unit in units] == expected


@pytest.mark.parametrize(("count", "expected_place"), [(20, "Wall"), (1000, "Yard")])
def test_an_army_passes_one_cleric_on_a_wall(count, expected_place):
    cleric = ("Cleric", "1", 1, {"stats": "Cleric 1", "hp": 500, "place": "Wall"})
    battle = build_field_battle("Camp / Wall / Yard", cleric, ("Orcs", "2", count, {"place": "Camp"}), morale="off")
    give_order(battle, battle.units[1], place="Yard")
    for _ in range(2):
        fight_round(battle)
    assert battle.units[1].place == expected_place
