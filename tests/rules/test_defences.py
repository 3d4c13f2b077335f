"""Damage types, and the traits that defend against them."""

import pytest

from rules import rulings
from rules.dice.notation import parse_dice
from rules.dice.rollers import ManualRolls
from rules.errors import UserError
from rules.model.house_rules import METHOD_DESCRIPTIONS
from tests.support.battle_factory import DUMMY_STATS, build_battle, list_unit_events, run_scripted_round


def build_defence_battle(defence, attacker_options, **rules):
    """Build a battle in which A attacks B, which has 99 hit points and the traits in `defence`."""
    target = DUMMY_STATS | {"hp": 99, "traits": defence}
    return build_battle(
        ("A", "1", 1, DUMMY_STATS | {"attack": 0} | attacker_options), ("B", "2", 1, target), morale="off", **rules
    )


def fight_and_get_damage(battle, **rolls):
    """Fight one round with the scripted `rolls`, and return the damage that B took."""
    run_scripted_round(battle, **rolls)
    return 99 - battle.find_unit("B").hp_left


@pytest.mark.parametrize("method", METHOD_DESCRIPTIONS)
@pytest.mark.parametrize(
    ("defence", "weapon", "traits", "expected_halves"),
    [
        ("needs-magic", "sword", "", 0),
        ("needs-magic", "silver dagger", "", 0),
        ("needs-magic", "magic sword", "", 2),
        ("needs-magic", "sword", "magic", 2),
        ("needs-magic", "claw", "needs-silver", 2),
        ("needs-silver", "sword", "", 0),
        ("needs-silver", "silver dagger", "", 2),
        ("needs-silver", "sword", "silver", 2),
        ("needs-silver", "magic sword", "", 2),
        ("needs-silver", "claw", "needs-magic", 2),
        ("needs-silver, half-damage silver", "silver dagger", "", 1),
        ("needs-silver, half-damage silver", "silver dagger", "magic", 2),
        ("only fire cold", "magic sword", "", 0),
        ("only fire cold", "torch", "", 2),
        ("only fire cold", "sword", "cold", 2),
        ("only fire magic, half-damage", "flaming oil", "", 1),
        ("immune fire", "flaming oil", "", 0),
        ("immune fire", "flaming sword", "", 2),
        ("immune cold", "flaming oil", "", 2),
        ("inured fire", "flaming oil", "", 0),
        ("resists fire", "flaming oil", "", 2),
        ("half-damage", "sword", "", 1),
    ],
)
def test_defences_scale_weapon_damage(method, defence, weapon, traits, expected_halves):
    battle = build_defence_battle(defence, {"damage": f"{weapon} 40", "traits": traits}, method=method)
    full_damage = 22 if method == "multiply" else 40  # 11 chances in 20
    assert fight_and_get_damage(battle, attack=10) == full_damage * expected_halves // 2


@pytest.mark.parametrize("method", METHOD_DESCRIPTIONS)
def test_attacks_that_cannot_harm_the_target_are_skipped(method):
    battle = build_defence_battle("needs-silver", {"damage": "claw 20/silver dagger 40"}, method=method)
    assert fight_and_get_damage(battle, attack=10) == (22 if method == "multiply" else 40)


def test_half_damage_has_a_minimum_of_1():
    assert fight_and_get_damage(build_defence_battle("half-damage", {"damage": "1"}), attack=10) == 1


def test_unit_shoots_if_only_its_missiles_can_harm_the_target():
    battle = build_defence_battle("only fire", {"damage": "sword 1d8", "missile": "flaming oil 1d8"})
    assert list_unit_events(run_scripted_round(battle), "A", "attack")[0].is_missile


@pytest.mark.parametrize("method", METHOD_DESCRIPTIONS)
@pytest.mark.parametrize(
    ("defence", "attacker_options", "expected_damage"),
    [
        ("", {"powers": "fireball"}, 20),
        ("needs-magic", {"powers": "fireball"}, 20),
        ("immune fire", {"powers": "fireball"}, 0),
        ("immune fire", {"powers": "lightning bolt"}, 20),
        ("inured fire", {"powers": "fireball"}, 20),
        ("resists fire", {"powers": "fireball"}, 10),
        ("resists fire, half-damage", {"powers": "fireball"}, 5),
        ("only fire cold", {"powers": "lightning bolt"}, 0),
        ("needs-magic", {"powers": "catapult: 4d6 catches 5 no save"}, 0),
        ("needs-magic", {"area": "4d6"}, 20),
        ("needs-magic", {"stats": "Red Dragon", "hp": 30}, 30),
        ("inured fire", {"stats": "Red Dragon", "hp": 30}, 0),
        ("inured cold", {"stats": "Red Dragon", "hp": 30}, 30),
    ],
)
def test_defences_scale_power_damage(method, defence, attacker_options, expected_damage):
    assert (
        fight_and_get_damage(build_defence_battle(defence, attacker_options, method=method), damage=20, save=1)
        == expected_damage
    )


@pytest.mark.parametrize("affected_count", [None, 1])
@pytest.mark.parametrize(
    ("defence", "damage_types", "expected_damage"),
    [
        ("needs-magic, half-damage", (), 20),
        ("needs-magic, half-damage", ("magic",), 10),
        ("needs-silver", ("silver",), 20),
        ("immune fire", ("cold",), 20),
        ("immune fire", ("fire",), None),
        ("needs-magic", ("fire",), None),
    ],
)
def test_defences_apply_to_gm_damage_only_if_it_has_a_damage_type(
    defence, damage_types, expected_damage, affected_count
):
    battle = build_defence_battle(defence, {})
    if expected_damage:
        rulings.deal_damage(
            battle, battle.units[1], parse_dice("20"), damage_type_names=damage_types, affected_count=affected_count
        )
    else:
        with pytest.raises(UserError, match="not harmed by fire"):
            rulings.deal_damage(
                battle, battle.units[1], parse_dice("20"), damage_type_names=damage_types, affected_count=affected_count
            )
    assert battle.units[1].hp_left == 99 - (expected_damage or 0)


@pytest.mark.parametrize(("damage_types", "expected_hp"), [(("fire",), 89), ((), 79)])
def test_resists_always_saves_against_gm_damage_of_that_type(damage_types, expected_hp):
    battle = build_defence_battle("resists fire", {})
    battle.units[1].manual_rolls = ManualRolls(save=1)
    rulings.deal_damage(battle, battle.units[1], parse_dice("20"), damage_type_names=damage_types, save="spells")
    assert battle.units[1].hp_left == expected_hp
