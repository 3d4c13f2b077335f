"""Tests incapacitated figures (out of the fight but alive) in morale, healing, splitting and the aftermath."""

import pytest

from rules import rulings, split_merge
from rules.aftermath import build_survivors, compute_experience, recover_casualties
from rules.dice.notation import parse_dice
from rules.fog.visibility import GM_VIEWER
from rules.model import hp_histogram
from tests.support.battle_factory import (
    DUMMY_STATS,
    HIGH_HP_STATS,
    build_battle,
    list_unit_events,
    order_unit,
    run_scripted_round,
)


def apply_condition(unit, condition, figure_count):
    affected, remaining = hp_histogram.split_most_wounded(unit.hp_histogram, figure_count)
    unit.add_incapacitated(condition, affected)
    unit.condition = None if remaining else condition
    unit.set_histogram(remaining)


def build_battle_with_casualties():
    """Return a battle and its unit of 20 men: 1 is slain, 2 are paralysed at 1 hp, 3 are petrified and 4 have fled."""
    battle = build_battle(("Men", "1", 20, DUMMY_STATS | {"wounds": "3 at 1"}), ("Orcs", "2", 5), morale="off")
    for condition, figure_count in (("poisoned", 1), ("paralysed", 2), ("petrified", 3), ("terrified", 4)):
        apply_condition(battle.units[0], condition, figure_count)
    return battle, battle.units[0]


def test_incapacitated_figures_count_as_losses_for_morale():
    battle = build_battle(
        ("A", "1", 6, HIGH_HP_STATS | {"damage": "tentacle + paralysis"}), ("B", "2", 12, DUMMY_STATS)
    )
    (check,) = list_unit_events(run_scripted_round(battle, attack=10, save=1), "B", "morale")
    assert (check.causes, check.strength) == (("third",), (8, 12))


def test_incapacitated_figures_count_for_experience():
    assert compute_experience(build_battle_with_casualties()[0], GM_VIEWER)["2"] == 10 * 10


@pytest.mark.parametrize(
    ("routed", "histogram"),
    [
        (["Orcs"], ((1, 2), (4, 14))),
        (["Men"], ((4, 14),)),
        ([], ((1, 2), (4, 14))),
        (["Men", "Orcs"], ((1, 2), (4, 14))),
    ],
)
def test_fled_figures_survive_and_helpless_ones_do_unless_only_enemies_remain(routed, histogram):
    battle, _ = build_battle_with_casualties()
    for name in routed:
        rulings.rout_unit(battle, battle.find_unit(name))
    recover_casualties(battle, recovery=False)
    men = build_survivors(battle)[0]
    assert (men.hp_histogram, men.starting_count, men.incapacitated) == (
        histogram,
        hp_histogram.count_figures(histogram),
        (),
    )


@pytest.mark.parametrize("rested", [False, True])
@pytest.mark.parametrize(
    ("condition", "loser", "recovers"),
    [("paralysed", "Orcs", True), ("paralysed", "Men", False), ("petrified", "Orcs", False)],
)
def test_rest_does_not_restore_a_captured_or_petrified_hero(condition, loser, recovers, rested):
    battle = build_battle(
        ("Hero", "1", 1, DUMMY_STATS | {"traits": "hero"}), ("Men", "1", 5, DUMMY_STATS), ("Orcs", "2", 5)
    )
    apply_condition(battle.units[0], condition, 1)
    rulings.rout_unit(battle, battle.find_unit(loser))
    hero = build_survivors(battle, rested=rested)[0]
    expected_condition = "captured" if condition == "paralysed" else condition
    assert (hero.status, hero.condition) == (("fighting", None) if recovers else ("down", expected_condition))


def test_only_the_slain_roll_to_recover():
    battle = build_battle(("Men", "1", 30_000, DUMMY_STATS), ("Orcs", "2", 5))
    apply_condition(battle.units[0], "petrified", 10_000)
    apply_condition(battle.units[0], "poisoned", 20_000)
    rulings.rout_unit(battle, battle.units[1])
    recover_casualties(battle, recovery=True)
    men = battle.units[0]
    assert men.count == pytest.approx(9_000, rel=0.03) and men.incapacitated_counts == {"petrified": 10_000}


@pytest.mark.parametrize(("kinds", "loser", "count"), [((), "Orcs", 5), (("fire",), "Orcs", 3), ((), "Trolls", 3)])
def test_slain_trolls_revive_if_their_side_wins_and_they_were_not_burnt(kinds, loser, count):
    battle = build_battle(("Trolls", "1", 5), ("Orcs", "2", 5), morale="off")
    rulings.deal_damage(battle, battle.units[0], parse_dice("60"), damage_type_names=kinds)
    rulings.rout_unit(battle, battle.find_unit(loser))
    recover_casualties(battle, recovery=False)
    assert build_survivors(battle)[0].count == count


def test_power_uses_reset_and_a_blessing_expires_after_the_battle():
    cleric = DUMMY_STATS | {"traits": "hero", "powers": "bless", "levels_lost": 1}
    battle = build_battle(("Cleric", "1", 1, cleric), ("Berserkers", "1", 5), ("Orcs", "2", 5), approach=1)
    before = battle.units[1].modifiers
    order_unit(battle, "Cleric", power="bless", target="Berserkers")
    run_scripted_round(battle)
    cleric, berserkers, _ = build_survivors(battle)
    assert (cleric.power_use_counts, cleric.levels_lost, berserkers.modifiers) == ((), 1, before)


@pytest.mark.parametrize(
    ("figure_count", "amount", "histogram", "incapacitated_count", "slain_count"),
    [
        (2, None, ((1, 2), (4, 10)), 7, 1),
        (2, "2", ((3, 2), (4, 10)), 7, 1),
        (10, None, ((1, 2), (4, 18)), 0, 0),
    ],
)
def test_gm_healing_restores_incapacitated_figures_before_slain_ones(
    figure_count, amount, histogram, incapacitated_count, slain_count
):
    battle, men = build_battle_with_casualties()
    rulings.heal_unit(battle, men, amount and parse_dice(amount), figure_count)
    assert (men.hp_histogram, sum(men.incapacitated_counts.values()), men.slain_count) == (
        histogram,
        incapacitated_count,
        slain_count,
    )


def test_healing_an_incapacitated_hero_returns_them_to_the_fight():
    battle = build_battle(("Hero", "1", 1, DUMMY_STATS | {"traits": "hero", "hp_left": 3}), ("Orcs", "2", 5))
    hero = battle.units[0]
    apply_condition(hero, "petrified", 1)
    rulings.heal_unit(battle, hero, figure_count=1)
    assert (hero.status, hero.hp_left, hero.incapacitated_counts) == ("fighting", 3, {})


def test_incapacitated_figures_stay_with_the_original_unit_after_a_split():
    battle, men = build_battle_with_casualties()
    new_unit = split_merge.split_unit(battle, men, 6)
    assert [(unit.starting_count, unit.count, unit.slain_count) for unit in (men, new_unit)] == [(13, 4, 0), (7, 6, 1)]
    assert (sum(men.incapacitated_counts.values()), new_unit.incapacitated_counts) == (9, {})
