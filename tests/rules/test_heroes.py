"""Heroes: the attacks allocated to them, their share of damage, and the groups that they join."""

import pytest

from rules import roster, rulings, split_merge
from rules.aftermath import build_survivors
from rules.combat.round import fight_round
from rules.dice.notation import parse_dice
from rules.dice.rollers import ManualRolls
from rules.model.house_rules import METHOD_DESCRIPTIONS
from tests.support.battle_factory import (
    DUMMY_STATS,
    HIGH_HP_STATS,
    build_battle,
    list_unit_events,
    order_unit,
    run_scripted_round,
    set_manual_d20s,
)

HIT_COUNT_METHODS = ("attack-roll", "multiply", "every-blow")
HERO = HIGH_HP_STATS | {"traits": "hero"}
JOINED_HERO = HERO | {"joined": "Men"}


def run_round_and_count_attackers(battle, unit_name, **dice):
    """Run one round. Return the number of the unit's figures that attack each target, by target name."""
    return {
        event.target.name: event.attacker_count
        for event in list_unit_events(run_scripted_round(battle, **dice), unit_name, "attack")
    }


def run_round_and_count_enemy_attackers(battle):
    """Run one round. Return the number of attacking figures on side 2, by (attacker name, target name)."""
    events = [event for event in run_scripted_round(battle) if event.kind == "attack" and event.unit.side == "2"]
    return {(event.unit.name, event.target.name): event.attacker_count for event in events}


def build_lord_battle(**house_rules):
    """Return a battle of 100 Men and the joined hero Lord against 100 Orcs."""
    lord = {"ac": "[20]", "hp": 50, "traits": "hero", "joined": "Men", "damage": "none"}
    return build_battle(
        ("Men", "1", 100, DUMMY_STATS | {"ac": "[15]"}), ("Lord", "1", 1, lord), ("Orcs", "2", 100), **house_rules
    )


def test_group_d20_does_not_apply_to_the_attacks_that_a_hero_diverts():
    battle = build_lord_battle(morale="off")
    set_manual_d20s(battle, Orcs=15)
    group_attack, hero_attack = list_unit_events(fight_round(battle), "Orcs", "attack")
    assert (group_attack.attacker_count, group_attack.d20, group_attack.hit_count) == (97, 15, 64)
    (result,) = hero_attack.weapon_results
    assert (hero_attack.d20, result.attack_count, result.target_number) == (None, 3, 20)
    assert (battle.find_unit("Men").count, battle.find_unit("Lord").hp_left) == (52, 50 - result.damage)


def test_multiply_uses_separate_hit_probabilities_for_group_and_hero():
    battle = build_lord_battle(method="multiply", morale="off")
    run_scripted_round(battle)
    # 97 × 6/20 × 3, and 3 × 1/20 × 3
    assert (battle.find_unit("Men").count, battle.find_unit("Lord").hp_left) == (79, 49)


@pytest.mark.parametrize("method", HIT_COUNT_METHODS)
@pytest.mark.parametrize(
    ("count", "hero", "house_rules", "expected_count"),
    [
        (50, JOINED_HERO, {}, 3),
        (3, JOINED_HERO, {}, 2),
        (1, JOINED_HERO, {}, 1),
        (50, JOINED_HERO | {"front": 10}, {}, 10),
        (50, JOINED_HERO | {"front": 0}, {}, 25),
        (5, JOINED_HERO, {"hero_share": "quarter"}, 2),
        (50, JOINED_HERO, {"hero_share": "none"}, 0),
        (50, HERO, {}, 6),
        (7, HERO, {}, 4),
        (50, HERO | {"damage": "longbow 1d6"}, {}, 0),
        (50, JOINED_HERO | {"traits": "hero, needs-magic"}, {}, 0),
    ],
)
def test_number_of_attackers_allocated_to_the_hero(method, count, hero, house_rules, expected_count):
    battle = build_battle(
        ("Men", "1", 9, HIGH_HP_STATS),
        ("Hero", "1", 1, hero),
        ("X", "2", count, HIGH_HP_STATS),
        method=method,
        **house_rules,
    )
    assert run_round_and_count_attackers(battle, "X") == {
        name: attacker_count
        for name, attacker_count in (("Men", count - expected_count), ("Hero", expected_count))
        if attacker_count
    }


@pytest.mark.parametrize("method", METHOD_DESCRIPTIONS)
def test_missiles_at_a_group_do_not_target_its_hero(method):
    battle = build_battle(
        ("Men", "1", 9, HIGH_HP_STATS), ("Hero", "1", 1, JOINED_HERO), ("Archers", "2", 50), method=method
    )
    assert (
        run_round_and_count_attackers(battle, "Archers", attack=20) == {"Men": 50}
        and battle.find_unit("Hero").hp_left == 5000
    )


@pytest.mark.parametrize("method", HIT_COUNT_METHODS)
def test_hero_front_is_shared_among_all_attacking_units(method):
    enemies = ("X", "2", 2, HIGH_HP_STATS), ("Y", "2", 40, HIGH_HP_STATS)
    battle = build_battle(("Men", "1", 9, HIGH_HP_STATS), ("Hero", "1", 1, JOINED_HERO), *enemies, method=method)
    assert run_round_and_count_enemy_attackers(battle) == {
        ("X", "Men"): 1,
        ("X", "Hero"): 1,
        ("Y", "Men"): 38,
        ("Y", "Hero"): 2,
    }


def test_several_heroes_divide_the_share():
    battle = build_battle(
        ("Men", "1", 9, HIGH_HP_STATS),
        ("A", "1", 1, JOINED_HERO),
        ("B", "1", 1, JOINED_HERO),
        ("X", "2", 6, HIGH_HP_STATS),
    )
    assert run_round_and_count_attackers(battle, "X") == {"Men": 3, "A": 2, "B": 1}


def test_only_a_joined_hero_counts_towards_the_group_front():
    for hero, expected in ((JOINED_HERO, {"Men": 2, "Hero": 2}), (HERO, {"Men": 4, "Hero": 6})):
        battle = build_battle(
            ("Men", "1", 9, HIGH_HP_STATS | {"front": 4}), ("Hero", "1", 1, hero), ("X", "2", 50, HIGH_HP_STATS)
        )
        assert run_round_and_count_attackers(battle, "X") == expected


@pytest.mark.parametrize(("count", "expected"), [(1, {"A": 1}), (3, {"A": 2, "B": 1}), (50, {"A": 6, "B": 6})])
def test_hero_share_rounds_down_when_the_target_is_another_hero(count, expected):
    battle = build_battle(("A", "1", 1, HERO), ("B", "1", 1, HERO), ("X", "2", count, HIGH_HP_STATS))
    order_unit(battle, "X", target="A")
    assert run_round_and_count_attackers(battle, "X") == expected


def test_overflow_from_one_hero_does_not_exceed_the_front_of_another():
    battle = build_battle(
        ("A", "1", 1, HERO), ("B", "1", 1, HERO), ("X", "2", 50, HIGH_HP_STATS), ("Y", "2", 50, HIGH_HP_STATS)
    )
    for name, target in ("AX", "BX", "XA", "YB"):
        order_unit(battle, name, target=target)
    assert run_round_and_count_enemy_attackers(battle) == {("X", "A"): 6, ("X", "B"): 3, ("Y", "B"): 3}


def test_attackers_of_a_hero_killed_by_first_strike_do_not_exceed_the_target_front():
    battle = build_battle(
        ("Gate", "1", 9, HIGH_HP_STATS | {"front": 4}),
        ("Hero", "1", 1, HERO | {"hp": 1}),
        ("X", "2", 50, HIGH_HP_STATS),
        ("Snipers", "2", 3, HIGH_HP_STATS | {"damage": "longbow 1d6", "traits": "first-strike"}),
    )
    for name, target in (("Hero", "X"), ("X", "Gate"), ("Snipers", "Hero")):
        order_unit(battle, name, target=target)
    assert run_round_and_count_attackers(battle, "X", attack=15) == {"Gate": 4}


@pytest.mark.parametrize("holding_unit", ["Men", "Hero"])
def test_holding_hero_or_group_counterattacks_when_the_other_starts_a_melee(holding_unit):
    battle = build_battle(("Men", "1", 9, HIGH_HP_STATS), ("Hero", "1", 1, JOINED_HERO), ("X", "2", 9, HIGH_HP_STATS))
    order_unit(battle, holding_unit, "hold")
    order_unit(battle, "X", "hold")
    assert list(run_round_and_count_attackers(battle, holding_unit)) == ["X"]


def test_hero_share_is_computed_after_first_strike_losses():
    battle = build_battle(
        ("Men", "1", 6, HIGH_HP_STATS | {"damage": "pike 1d8"}),
        ("Hero", "1", 1, JOINED_HERO),
        ("Orcs", "2", 7),
        morale="off",
    )
    # The pikes killed four of the seven
    assert run_round_and_count_attackers(battle, "Orcs", attack=13) == {"Men": 1, "Hero": 2}


@pytest.mark.parametrize("method", HIT_COUNT_METHODS)
def test_incapacitated_hero_has_status_down_and_a_condition(method):
    ghouls = ("Ghouls", "2", 6, {"attack": 15})
    battle = build_battle(
        ("Men", "1", 9, HIGH_HP_STATS), ("Hero", "1", 1, JOINED_HERO | {"hd": "9"}), ghouls, method=method
    )
    run_scripted_round(battle, attack=19, save=1, morale=3)
    hero = battle.find_unit("Hero")
    assert (hero.status, hero.condition, hero.group_id) == ("down", "paralysed", None)


def build_knight_battle(hero_hp, **house_rules):
    """Return a battle of 20 Veterans and the joined hero Knight against B."""
    hero = {"ac": "0", "hp": hero_hp, "traits": "hero", "joined": "Veterans", "damage": "none"}
    return build_battle(("Veterans", "1", 20), ("Knight", "1", 1, hero), ("B", "2", 20, HIGH_HP_STATS), **house_rules)


@pytest.mark.parametrize(
    ("hp", "share", "expected_hero_hp", "expected_veteran_count"),
    [(30, "half", 18, 17), (5, "half", 0, 15), (30, "none", 30, 14), (30, "all", 5, 20)],
)
def test_gm_damage_is_split_by_hero_share(hp, share, expected_hero_hp, expected_veteran_count):
    battle = build_knight_battle(hp, hero_share=share, morale="off")
    rulings.deal_damage(battle, battle.units[0], parse_dice("25"))
    assert (battle.units[1].hp_left, battle.units[0].count) == (expected_hero_hp, expected_veteran_count)


@pytest.mark.parametrize("method", METHOD_DESCRIPTIONS)
@pytest.mark.parametrize(("traits", "expect_damage"), [("", False), ("magic", True)])
def test_hero_with_needs_magic_shares_only_magic_damage(method, traits, expect_damage):
    lord = {"ac": "9", "hp": 900, "traits": "hero needs-magic", "joined": "Skeletons"}
    enemies = ("Veterans", "2", 20, {"attack": 15, "traits": traits})
    battle = build_battle(("Skeletons", "1", 100), ("Lord", "1", 1, lord), enemies, method=method)
    order_unit(battle, "Skeletons", "hold")
    set_manual_d20s(battle, Veterans=15)
    fight_round(battle)
    assert battle.units[0].count < 100 and (battle.units[1].hp_left < 900) == expect_damage


def test_hero_going_down_causes_one_morale_check_or_all_skipped_checks():
    for damage_amounts, expected_roll_count in ((["4"], 1), (["2", "44"], 2)):
        battle = build_knight_battle(2)
        battle.units[0].manual_rolls = ManualRolls(morale=(5, 5, 5))
        events = [
            event
            for amount in damage_amounts
            for event in rulings.deal_damage(battle, battle.units[0], parse_dice(amount))
        ]
        assert len(events[-1].rolls) == expected_roll_count and battle.units[1].group_id is None


def test_margin_hero_share_applies_to_per_figure_damage():
    battle = build_knight_battle(30, method="margin", morale="off")
    order_unit(battle, "Veterans", "hold")
    battle.units[2].manual_rolls = ManualRolls(17, 6)
    fight_round(battle)
    assert (battle.units[0].hp_histogram, battle.units[1].hp_left) == (((1, 1),), 27)


@pytest.mark.parametrize(("affected_count", "expected_hero_hp"), [(19, 30), (20, 28)])
def test_an_area_attack_catches_the_hero_only_with_the_whole_group(affected_count, expected_hero_hp):
    battle = build_knight_battle(30)
    rulings.deal_damage(battle, battle.units[0], parse_dice("2"), affected_count=affected_count)
    assert battle.units[1].hp_left == expected_hero_hp


def test_hero_is_detached_when_the_group_withdraws():
    battle = build_knight_battle(500)
    order_unit(battle, "Veterans", "withdraw")
    assert [run_round_and_count_attackers(battle, "B", attack=1) for _ in range(2)] == [
        {"Veterans": 17, "Knight": 3},
        {"Knight": 6},
    ]


def test_split_and_edit_cause_no_morale_check_and_hero_detaches_from_a_single_figure():
    battle = build_knight_battle(30)
    rulings.deal_damage(battle, battle.units[0], parse_dice("4"), affected_count=6)
    new_unit = split_merge.split_unit(battle, battle.units[0], 2)
    roster.edit_unit(battle, battle.units[0], {"count": "4"})
    assert (new_unit.morale_thresholds_passed, battle.units[0].morale_thresholds_passed) == (1, 2)
    rulings.deal_damage(battle, battle.units[0], parse_dice("4"), affected_count=3)
    assert [unit.group_id for unit in build_survivors(battle)] == [None] * 4
