"""Under `attack-roll`, attacks on a hero are rolled separately, and a hero's damage and turning rolls are its own."""

import pytest

from rules import rulings
from rules.combat.round import fight_round, fight_rounds
from rules.dice.rollers import ManualRolls
from rules.errors import UserError
from rules.fog.event_filter import filter_events
from rules.fog.visibility import PUBLIC_VIEWER, Visibility
from tests.support.battle_factory import HIGH_HP_STATS, build_battle, list_unit_events, order_unit
from tests.support.battlefield_factory import build_field_battle

CLERIC = ("Cleric", "1", 1, {"stats": "Cleric 1", "hp": 500})


def is_hero_down_after_battle(scenario, ac, method, seed):
    """Fight a Fighter 4 with ascending `ac` against "archers", a "mob", or a mob from a "wall", about evenly matched.

    Each of the hero's hits kills exactly one figure, so that spill-over does not favour `attack-roll`.
    """
    hero, count = {"stats": "Fighter 4", "ac": f"[{ac}]", "damage": "sword 4"}, {12: 3, 16: 5, 20: 11}[ac]
    if scenario == "wall":
        units = ("Hero", "1", 1, hero | {"place": "Wall"}), ("Orcs", "2", count + 9, {"place": "Camp"})
        battle = build_field_battle("Camp / Wall", *units, method=method, seed=seed)
    else:
        enemies = ("Archers" if scenario == "archers" else "Orcs", "2", count)
        battle = build_battle(("Hero", "1", 1, hero), enemies, method=method, seed=seed)
    list(fight_rounds(battle, autoplay=True))
    return battle.units[0].is_down


@pytest.mark.parametrize("ac", [12, 16, 20])
@pytest.mark.parametrize("scenario", ["archers", "mob", "wall"])
def test_hero_goes_down_in_the_same_battles_as_under_every_blow(scenario, ac):
    attack_roll, every_blow = (
        [is_hero_down_after_battle(scenario, ac, method, seed) for seed in range(15)]
        for method in ("attack-roll", "every-blow")
    )
    assert attack_roll == every_blow and set(attack_roll) == {False, True}


@pytest.mark.parametrize("enemy", [("Archers", "2", 60), ("Ghouls", "2", 6), ("Wight", "2", 1), ("Orcs", "2", 1000)])
@pytest.mark.parametrize("damage_mode", ["average", "hits"])
def test_attacks_on_a_hero_equal_every_blow_for_the_same_seed(enemy, damage_mode):
    for seed in range(10):
        heroes = []
        for method in ("attack-roll", "every-blow"):
            battle = build_battle(
                ("Lord", "1", 1, {"stats": "Fighter 9"}), enemy, method=method, damage=damage_mode, seed=seed
            )
            fight_round(battle)
            heroes.append(battle.units[0])
        assert heroes[0] == heroes[1]


def test_lone_figure_without_the_hero_trait_is_attacked_with_one_d20():
    battle = build_battle(("Giant", "1", 1, HIGH_HP_STATS), ("Archers", "2", 60))
    battle.units[1].manual_rolls = ManualRolls(d20=5)
    giant_attack, archer_attack = fight_round(battle)
    assert (giant_attack.damage_mode, archer_attack.hit_count) == ("average", 20)


@pytest.mark.parametrize(
    ("damage_mode", "damage_roll", "expected_count"),
    [("average", 3, 10), ("average", 4, 9), ("exact", 9, 8), ("rolled", 9, 8), ("hits", 9, 9)],
)
def test_hero_damage_is_rolled_and_spills_over(damage_mode, damage_roll, expected_count):
    battle = build_battle(CLERIC, ("Orcs", "2", 10), damage=damage_mode)
    battle.units[0].manual_rolls = ManualRolls(d20=19, damage=damage_roll)
    fight_round(battle)
    assert battle.units[1].count == expected_count


def test_multiply_keeps_average_damage_for_heroes():
    events = fight_round(build_battle(CLERIC, ("Orcs", "2", 10), method="multiply"))
    assert [event.damage_mode for event in events if event.kind == "attack"] == ["average", "average"]


def test_manual_total_of_a_group_is_not_applied_to_one_attack_on_a_hero():
    battle = build_battle(("Lord", "1", 1, {"stats": "Fighter 9", "front": 1}), ("Orcs", "2", 30), damage="rolled")
    battle.units[1].manual_rolls = ManualRolls(d20=20, damage=60)
    (lapsed,) = list_unit_events(fight_round(battle), "Orcs", "lapsed")
    assert lapsed.unused_rolls == ManualRolls(d20=20, damage=60) and battle.units[0].is_fighting


def test_order_with_a_group_d20_against_a_hero_is_rejected():
    battle = build_battle(CLERIC, ("Orcs", "2", 10), ("Ogre", "2", 1))
    with pytest.raises(UserError, match="rolled by itself"):
        order_unit(battle, "Orcs", target="Cleric", d20=12)
    order_unit(battle, "Ogre", target="Cleric", d20=12)
    (attack,) = list_unit_events(fight_round(battle), "Ogre", "attack")
    assert attack.weapon_results[0].d20 == 12


@pytest.mark.parametrize(("turn", "expected_count"), [(6, 20), (7, 11)])
def test_manual_turning_rolls_decide_the_result_and_the_hit_dice(turn, expected_count):
    battle = build_battle(CLERIC, ("Skeletons", "2", 20))
    order_unit(battle, "Cleric", power="turn undead")
    rulings.set_manual_rolls(battle.units[0], None, None, (), None, turn, 9)
    (event,) = list_unit_events(fight_round(battle), "Cleric", "area")
    assert event.turn_undead.is_manual_roll and battle.units[1].count == expected_count


def test_turning_roll_is_rejected_for_a_unit_that_cannot_turn():
    with pytest.raises(UserError, match="cannot turn"):
        rulings.set_manual_rolls(build_battle(("Orcs", "2", 10)).units[0], None, None, (), None, 9)


def test_fog_hides_the_attack_count_and_target_number_of_attacks_on_a_hero():
    battle = build_battle(CLERIC, ("Archers", "2", 600), fog="numbers", ranks=True)
    events = filter_events(fight_round(battle), Visibility.for_viewer(battle, PUBLIC_VIEWER))
    (attack,) = list_unit_events(events, "Archers", "attack")
    (result,) = attack.weapon_results
    assert attack.uses_hero_rule
    assert {attack.rank_limit, attack.hit_count, result.attack_count, result.target_number} == {None}
