"""`every-blow` at the extremes of size."""

import pytest

from rules.combat.round import fight_round
from tests.support.battle_factory import DUMMY_STATS, build_battle, set_manual_d20s


@pytest.mark.parametrize(("defenders", "hp"), [(1_000_000, 4), (1, 10_000), (1_000, 10_000)])
def test_a_million_attacks_match_the_expected_totals(defenders, hp):
    battle = build_battle(
        ("Veterans", "1", 1_000_000), ("B", "2", defenders, {"ac": "13", "hp": hp}), method="every-blow"
    )
    event = fight_round(battle)[0]
    assert event.hit_count == pytest.approx(400_000, rel=0.01) and event.damage == pytest.approx(1_800_000, rel=0.01)
    assert event.losses[0].killed_count == pytest.approx({1_000_000: 250_000, 1: 1, 1_000: 0}[defenders], rel=0.01)


def test_each_figure_saves_for_itself():
    gas = {"ac": "5", "damage": "none", "area": "9 catches 100000 save death negates"}
    battle = build_battle(("Cloud", "1", 1, gas), ("Orcs", "2", 100_000), method="every-blow")
    fight_round(battle)
    assert battle.units[1].count == pytest.approx(45_000, rel=0.02)


def test_a_lone_figure_uses_its_manual_roll():
    battle = build_battle(("Ogre", "1", 1), ("Orcs", "2", 5), method="every-blow")
    set_manual_d20s(battle, Ogre=20)
    event = fight_round(battle)[0]
    assert event.is_manual_roll and (event.weapon_results[0].d20, event.hit_count) == (20, 1)


def test_a_million_riders_match_the_expected_totals():
    """Half of the stings hit, a quarter of the hits kill, and the other figures that are hit fail 11 saves in 20."""
    stingers = ("A", "1", 1_000_000, {"ac": "5", "attack": 0, "damage": "sting 1d4 + poison"})
    battle = build_battle(stingers, ("B", "2", 1_000_000, DUMMY_STATS | {"ac": "[11]"}), method="every-blow")
    losses = fight_round(battle)[1].losses[0]
    assert (losses.killed_count, *losses.condition_counts) == pytest.approx((125_000, 206_250), rel=0.01)
