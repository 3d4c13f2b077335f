"""Regression cases in which an order or a figure's state could silently change."""

import pytest

from rules import rulings
from rules.combat.round import fight_round
from rules.dice.rollers import ManualRolls
from rules.errors import UserError
from rules.model.order import Order
from tests.support.battle_factory import build_battle, order_unit, set_manual_d20s


@pytest.mark.parametrize("enemy_names", [("Ghoul", "Stone Giant"), ("Stone Giant", "Ghoul")])
@pytest.mark.parametrize(("hp", "expected_incapacitated"), [(9, ()), (30, (("paralysed", ((17, 1),)),))])
def test_paralysed_figure_takes_the_other_attacks_of_its_step(enemy_names, hp, expected_incapacitated):
    battle = build_battle(("Aldo", "A", 1, {"stats": "F2", "hp": hp}), *((name, "B", 1) for name in enemy_names))
    battle.units[0].manual_rolls = ManualRolls(1, save=1)
    set_manual_d20s(battle, Ghoul=19, Stone=19)
    fight_round(battle)
    assert (battle.units[0].status, battle.units[0].incapacitated) == ("down", expected_incapacitated)


def test_standing_power_order_keeps_its_target():
    cleric = {"stats": "Cleric 3", "hp": 900}
    battle = build_battle(("Bee", "A", 1, cleric), ("Bandits", "B", 5), ("Zombies", "B", 5), fog="numbers")
    battle.units[0].order = Order("power", battle.units[1].id, "turn undead", is_new=True)
    assert [fight_round(battle)[0].target.name for _ in range(2)] == ["Bandits", "Bandits"]


def test_every_magic_missile_deals_damage():
    battle = build_battle(("Zed", "A", 1, {"stats": "MU6"}), ("Ogres", "B", 2))
    order_unit(battle, "Zed", power="magic missile")
    battle.units[0].manual_rolls = ManualRolls(damage=4)
    fight_round(battle)
    assert battle.units[1].hp_histogram == ((11, 1), (15, 1))


@pytest.mark.parametrize("stats_text", ["Cleric 5, AC 3, hp 22", "C5 AC 3 hp 22", "Olga: Cleric 5; AC 3; hp 22"])
def test_stats_after_a_class_override_its_defaults(stats_text):
    (unit,) = build_battle(("Olga", "A", 1, {"stats": stats_text})).units
    assert (unit.is_hero, unit.stats.level, unit.stats.ac, unit.stats.hp, unit.stats.attack) == (True, 5, 16, 22, 2)


def test_cure_cannot_revive_a_downed_hero_and_gm_heal_restores_a_paralysed_one():
    downed_options = {"stats": "F5", "status": "down", "starting": 1}
    paralysed_options = downed_options | {"struck_down": "paralysed: 1 at 3", "fate": "paralysed"}
    battle = build_battle(
        ("Bee", "A", 1, {"stats": "Cleric 3"}), ("Nix", "A", 0, downed_options), ("Lord", "A", 0, paralysed_options)
    )
    with pytest.raises(UserError, match="Only the GM"):
        order_unit(battle, "Bee", power="cure light", target="Nix")
    rulings.heal_unit(battle, battle.units[2])
    assert battle.units[2].hp_left == battle.units[2].stats.hp
