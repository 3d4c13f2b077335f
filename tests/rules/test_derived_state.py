"""Every operation leaves a battle's derived state up to date, with no refresh by the caller."""

from contextlib import suppress
from random import Random

import pytest

from rules import placement, roster, rulings, split_merge
from rules.combat.clash import resolve_clash
from rules.combat.round import fight_round
from rules.dice.notation import parse_dice
from rules.dice.rollers import ManualRolls
from rules.errors import UserError
from tests.support.battlefield_factory import add_unit, build_field_battle, build_random_field_battle


def fail_morale_check(battle, unit):
    unit.manual_rolls = ManualRolls(morale=(12,))
    rulings.force_morale_check(battle, unit)


REMOVALS = {
    "rout": rulings.rout_unit,
    "morale": fail_morale_check,
    "damage": lambda battle, unit: rulings.deal_damage(battle, unit, parse_dice("1000")),
    "clash": lambda battle, unit: resolve_clash(battle, battle.find_unit("Orcs"), unit, spare=True),
    "hide": lambda battle, unit: roster.edit_unit(battle, unit, {"hidden": "yes"}),
    "remove": roster.remove_unit,
}


@pytest.mark.parametrize("take_out", REMOVALS.values(), ids=REMOVALS)
def test_a_hill_passes_to_the_enemy_on_it_as_soon_as_the_gm_takes_its_holder_out(take_out):
    battle = build_field_battle("Ridge (hill) / Camp", ("Veterans", "Town", 10, {"place": "Ridge"}))
    fight_round(battle)
    add_unit(battle, "Orcs", "Horde", 10, {"place": "Ridge"})
    assert battle.get_place_controller("Ridge") == "Town"
    take_out(battle, battle.find_unit("Veterans"))
    assert battle.get_place_controller("Ridge") == "Horde"


@pytest.mark.parametrize("take_out", REMOVALS.values(), ids=REMOVALS)
def test_a_unit_that_the_gm_takes_out_no_longer_screens_anyone(take_out):
    battle = build_field_battle(
        None, ("Veterans", "Town", 10), ("Archers", "Town", 5, {"behind": "Veterans"}), ("Orcs", "Horde", 10)
    )
    take_out(battle, battle.find_unit("Veterans"))
    assert battle.find_unit("Archers").screen_id is None


OPERATIONS = [
    lambda battle, unit, other: fight_round(battle),
    lambda battle, unit, other: rulings.rout_unit(battle, unit),
    lambda battle, unit, other: rulings.rally_unit(battle, unit),
    lambda battle, unit, other: rulings.reveal_unit(battle, unit),
    lambda battle, unit, other: rulings.force_morale_check(battle, unit),
    lambda battle, unit, other: rulings.deal_damage(battle, unit, parse_dice("500")),
    lambda battle, unit, other: rulings.heal_unit(battle, unit, figure_count=1),
    lambda battle, unit, other: resolve_clash(battle, unit, other),
    lambda battle, unit, other: roster.edit_unit(battle, unit, {"side": other.side}),
    lambda battle, unit, other: roster.remove_unit(battle, unit),
    lambda battle, unit, other: roster.set_hero_group(battle, unit, other),
    lambda battle, unit, other: split_merge.split_unit(battle, unit, 1),
    lambda battle, unit, other: split_merge.merge_units(battle, split_merge.split_unit(battle, unit, 1), unit),
    lambda battle, unit, other: placement.place_unit(battle, unit, other.place, None),
]


def test_no_operation_leaves_derived_state_stale():
    completed_operations = set()
    for seed in range(100):
        battle, random = build_random_field_battle(seed), Random(seed)
        for operation in random.sample(OPERATIONS, len(OPERATIONS)):
            with suppress(UserError):
                edited = battle.copy()  # a rejected operation may leave its battle partly modified
                operation(edited, *random.sample(edited.units, 2))
                battle, refreshed = edited, edited.copy()
                refreshed.update_derived_state()
                assert battle == refreshed, (seed, OPERATIONS.index(operation))
                completed_operations.add(operation)
    assert completed_operations == set(OPERATIONS)
