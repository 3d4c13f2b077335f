"""Tests of pursuit, recovery, prisoners and drained heroes."""

from dataclasses import replace

import pytest

from rules import roster, rulings
from rules.aftermath import build_survivors, compute_experience, recover_casualties, resolve_aftermath
from rules.combat.pursuit import resolve_pursuit
from rules.dice.notation import parse_dice
from rules.errors import UserError
from rules.fog.visibility import GM_VIEWER
from tests.support.battle_factory import DUMMY_STATS, build_battle, run_scripted_round


def build_rout(pursuers, *fugitives, **options):
    """Build a battle from (count, traits) pairs, in which all of `fugitives` have routed."""
    units = [
        (f"U{index}", "B" if index else "A", count, DUMMY_STATS | {"traits": traits})
        for index, (count, traits) in enumerate([pursuers, *fugitives])
    ]
    battle = build_battle(*units, morale="off", **options)
    for unit in battle.units[1:]:
        rulings.rout_unit(battle, unit)
    return battle


def list_captured_counts(battle):
    return [unit.incapacitated_counts.get("captured", 0) for unit in battle.units[1:]]


@pytest.mark.parametrize(
    ("pursuer_traits", "sixths"), [("", (1, 0, 0)), ("fast", (4, 1, 0)), ("flying", (4, 4, 1))], ids=str
)
def test_pursuit_catches_fugitives_at_the_rates_in_the_table(pursuer_traits, sixths):
    for fugitive_traits, expected in zip(("", "fast", "flying"), sixths, strict=True):
        battle = build_rout((30_000, pursuer_traits), (30_000, fugitive_traits))
        resolve_pursuit(battle)
        assert list_captured_counts(battle) == [pytest.approx(5_000 * expected, rel=0.05)]


@pytest.mark.parametrize("seed", range(10))
def test_each_success_catches_one_fugitive_and_units_share_them_by_size(seed):
    battle = build_rout((60, "fast"), (100, ""), (300, ""), (50, "flying"), seed=seed)
    success_count = sum(resolve_pursuit(battle)[0].face_counts[:4])
    small, large, flying = list_captured_counts(battle)
    assert (small + large, flying) == (success_count, 0) and abs(small - success_count / 4) <= 0.5


def test_caught_figures_are_not_saved_and_the_unliving_are_destroyed():
    battle = build_rout((600, "fast"), (5, ""), (5, "undead"))
    resolve_aftermath(battle, pursuit=True, recovery=True)
    assert [(unit.count, unit.slain_count) for unit in battle.units[1:]] == [(0, 0), (0, 5)]
    assert [unit.name for unit in build_survivors(battle, rested=True)] == ["U0"]
    assert compute_experience(battle, GM_VIEWER)["A"] == 10 * 10


def test_fixed_units_do_not_pursue_and_withdrawn_units_are_not_pursued():
    with pytest.raises(UserError, match="fixed"):
        resolve_pursuit(build_rout((600, "fixed"), (5, "")))
    battle = build_rout((600, "fast"), (5, ""), (5, ""))
    battle.units[2].set_status("withdrawn")
    resolve_pursuit(battle)
    assert list_captured_counts(battle) == [5, 0]


@pytest.mark.parametrize(
    ("routed_names", "is_captured"), [([], False), (["Orcs"], False), (["Men"], True), (["Men", "Orcs"], False)]
)
def test_recovered_figures_have_1_hp_and_are_prisoners_if_an_enemy_holds_the_field(routed_names, is_captured):
    battle = build_battle(("Men", "A", 101, DUMMY_STATS), ("Orcs", "B", 5), morale="off")
    rulings.deal_damage(battle, battle.units[0], parse_dice("400"))
    for name in routed_names:
        rulings.rout_unit(battle, battle.find_unit(name))
    (event,) = recover_casualties(battle, recovery=True)
    recovered = (1, event.recovered_count)
    assert build_survivors(battle)[0].hp_histogram == (((4, 1),) if is_captured else (recovered, (4, 1)))
    assert battle.units[0].incapacitated == ((("captured", (recovered,)),) if is_captured else ())


def test_a_downed_hero_stays_captured_across_battles_and_earns_xp_once():
    battle = build_battle(("Aldo", "A", 1, {"stats": "Fighter 3"}), ("Orcs", "B", 5))
    rulings.deal_damage(battle, battle.units[0], parse_dice("99"))
    assert compute_experience(battle, GM_VIEWER)["B"] == 35
    for _ in range(2):
        battle.units = build_survivors(battle, rested=True)
        assert (battle.units[0].status, battle.units[0].condition) == ("down", "captured")
        assert compute_experience(battle, GM_VIEWER)["B"] == 0
    rulings.heal_unit(battle, battle.units[0])
    assert build_survivors(battle)[0].status == "fighting"


@pytest.mark.parametrize("class_name", ["Cleric", "Dwarf", "Elf", "Fighter", "Halfling", "Magic-user", "Thief"])
@pytest.mark.parametrize(("level", "expected_level"), [(2, 1), (5, 3), (8, 4)])
def test_a_drained_character_is_saved_as_one_built_at_the_lower_level(class_name, level, expected_level):
    gear = {"ac": "0", "damage": "sword +1 1d8+1", "traits": "first-strike"}
    battle = build_battle(
        ("Drained", "A", 1, gear | {"stats": f"{class_name} {level}", "levels_lost": level - expected_level}),
        ("Expected", "A", 1, gear | {"stats": f"{class_name} {expected_level}"}),
    )
    drained, expected = build_survivors(battle)
    assert (drained.stats, drained.hp_left, drained.levels_lost) == (expected.stats, expected.hp_left, 0)


def test_a_drained_character_keeps_given_bonuses_and_loses_only_the_spells_without_slots():
    options = {"stats": "Magic-user 5", "hp": 20, "attack": 2, "powers": "fireball, sleep, magic missile"}
    battle = build_battle(("Mira", "A", 1, options | {"levels_lost": 1}))
    hero = battle.units[0]
    hero.stats = replace(hero.stats, saves=type(hero.stats.saves)(*(score - 1 for score in hero.stats.saves)))
    stats = build_survivors(battle)[0].stats
    assert (stats.level, stats.hp, stats.attack, stats.saves) == (4, 16, 2, hero.stats.saves)
    assert [power.name for power in stats.powers] == ["sleep", "magic missile"]


def test_a_hero_who_is_drained_to_level_0_is_down_whatever_their_hit_points():
    battle = build_battle(("Aldo", "A", 1, {"stats": "Fighter 4", "hp": 400, "ac": "9"}), ("Men", "A", 5, DUMMY_STATS))
    roster.add(battle, {"name": "Shade", "side": "B", "hp": "500", "damage": "touch + drain 1"})
    hero, _, shade = battle.units
    hero.levels_lost, shade.order = 3, replace(shade.order, target_id=hero.id)
    run_scripted_round(battle, attack=20)
    assert (hero.status, hero.condition) == ("down", "drained")
    survivor = build_survivors(battle, rested=True)[0]
    assert (survivor.status, survivor.stats.level, survivor.levels_lost) == ("down", 1, 0)


def test_a_drain_that_the_gm_has_applied_is_not_applied_again():
    battle = build_battle(("Aldo", "A", 1, {"stats": "Fighter 5", "levels_lost": 2}))
    roster.edit_unit(battle, battle.units[0], {"stats": "Fighter 4"})
    assert build_survivors(battle)[0].stats.level == 3


@pytest.mark.parametrize(("stats", "hp", "expected_hp"), [("Cleric 6", 60, 50), ("Fighter 2", 16, 8), ("MU 4", 12, 9)])
def test_given_hit_points_fall_by_the_share_of_hit_dice_that_was_drained(stats, hp, expected_hp):
    [survivor] = build_survivors(build_battle(("Hero", "A", 1, {"stats": stats, "hp": hp, "levels_lost": 1})))
    assert survivor.stats.hp == expected_hp
