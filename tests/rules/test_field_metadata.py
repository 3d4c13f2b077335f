"""Properties of every declared unit field, so that a new field is tested as soon as it is added."""

from copy import copy
from dataclasses import fields
from random import Random

import pytest

from rules import roster
from rules.armies.army_file.loader import parse_army_file
from rules.armies.csv_export import export_csv
from rules.army_import import import_army
from rules.combat.round import fight_round
from rules.fog.battle_view import build_battle_view
from rules.fog.visibility import GM_VIEWER, Viewer
from rules.model.field_metadata import get_field_columns
from rules.model.order import Order
from rules.model.stats import Stats
from rules.model.unit import SCALAR_FIELDS, UNIT_FIELDS, Unit, UnitState
from rules.odds.simulation import Simulation
from tests.support.battle_factory import build_battle, build_random_battle, give_random_orders

FIELD_NAMES = [field.name for field in UNIT_FIELDS]
# The lowest level at which each field is visible, from the manual. An unlisted field must be hidden from every enemy.
PUBLIC_FIELDS = """id name side status owner player group_id last_melee_target_id condition place screen_id
    previous_place engaged_screen_id arrival_order blocked_by_id"""
COUNTS_LEVEL_FIELDS = "count starting_count recovered_count levels_lost was_down_at_start"
STATS_LEVEL_FIELDS = """stats hp_histogram modifiers power_use_counts used_power_last_round incapacitated rounds_hurt
    burnt morale_thresholds_passed morale_thresholds_waived pending_morale_checks fearless"""
GM_ONLY_FIELDS = "manual_rolls"
UNEXPORTED_FIELDS = """id lance order manual_rolls auto_target_id last_melee_target_id has_acted used_power_last_round
    previous_place engaged_screen_id arrival_order blocked_by_id"""
ROUND_INVARIANT_FIELDS = "id name side starting_count stats"


def test_every_field_declares_its_visibility_and_columns():
    for field in (*fields(Unit), *fields(Stats)):
        assert set(field.metadata) == {"visibility", "columns", "carries_over"}, f"declare {field.name} with unit_field"
        assert bool(get_field_columns(field)) != (field.name in UNEXPORTED_FIELDS.split()), (
            f"give {field.name} a column, or list it above"
        )


class SentinelInt(int):
    """A value that is distinguishable by identity and is valid wherever an int or a bool is expected."""


@pytest.mark.parametrize("name", [name for name in FIELD_NAMES if name not in ("id", "side", "status", "owner")])
def test_a_field_is_visible_only_at_its_declared_level(name):
    def can_see(viewer, fog="numbers"):
        battle = build_battle(
            ("Orcs", "A", 9, {"owner": "<@1>"}), ("Elves", "A", 9, {"owner": "<@2>"}), ("Ogres", "B", 2), fog=fog
        )
        unit = battle.units[0]
        sentinel = {
            "stats": copy(unit.stats),
            "order": Order("hold"),
            "hp_histogram": ((4, 9),),
            "incapacitated": (("held", ((4, 1),)),),
        }.get(name, SentinelInt(9))
        setattr(unit, name, sentinel)
        return getattr(build_battle_view(battle, viewer).units[unit.id], name) is sentinel

    enemy, ally, owner = (Viewer(owners=frozenset([mention])) for mention in ("<@3>", "<@2>", "<@1>"))
    assert can_see(enemy) == (name in PUBLIC_FIELDS.split()), "if an enemy is meant to see a new field, list it above"
    assert can_see(enemy, "stats") == (name in f"{PUBLIC_FIELDS} {COUNTS_LEVEL_FIELDS}".split())
    assert not can_see(enemy, "off") or name in f"{PUBLIC_FIELDS} {COUNTS_LEVEL_FIELDS} {STATS_LEVEL_FIELDS}".split()
    assert can_see(ally) == (name not in GM_ONLY_FIELDS.split())
    assert can_see(owner) == (name != "manual_rolls") and can_see(GM_VIEWER)


def test_a_fogged_export_leaves_hidden_columns_blank():
    battle = build_battle(("Orcs", "A", 9), fog="numbers")
    assert set(export_csv(build_battle_view(battle, Viewer())).decode().splitlines()[1].split(",")) == {
        "Orcs",
        "A",
        "fighting",
        "",
    }


def export_and_reimport(battle):
    imported = build_battle(seed=battle.seed)
    import_army(imported, parse_army_file(export_csv(build_battle_view(battle, GM_VIEWER))))
    return imported


@pytest.mark.parametrize("field", SCALAR_FIELDS, ids=lambda field: field.name)
def test_a_scalar_field_round_trips_through_an_export(field):
    battle = build_battle(("Orcs", "A", 1, {"marks": 2}))
    setattr(battle.units[0], field.name, True if field.type is bool else 2 if field.name == "starting_count" else 1)
    assert export_and_reimport(battle).units == battle.units


@pytest.mark.parametrize("seed", range(40))
def test_every_field_with_a_column_round_trips_through_an_export(seed):
    battle = build_random_battle(seed)
    roster.edit_unit(battle, battle.units[0], {"owner": "<@1>", "player": "One"})
    for _ in range(3):
        fight_round(battle)
    for unit_before, unit_after in zip(battle.units, export_and_reimport(battle).units, strict=True):
        for field in UNIT_FIELDS:
            assert not get_field_columns(field) or getattr(unit_before, field.name) == getattr(
                unit_after, field.name
            ), field.name


@pytest.mark.parametrize("name", [name for name in FIELD_NAMES if name not in ROUND_INVARIANT_FIELDS.split()])
def test_each_trial_starts_from_the_initial_state(monkeypatch, name):
    battle, start_states = build_battle(("Orcs", "A", 9), ("Gnolls", "B", 9)), []
    if name != "manual_rolls":  # a forecast discards manual rolls
        # Use a non-default value, so that resetting to the default fails the test.
        setattr(battle.units[0], name, Order("hold") if name == "order" else SentinelInt(5))

    def mutate_units(context):
        start_states.append(context.battle.copy())
        for unit in context.battle.units:
            unit.status = "routed"
            setattr(unit, name, SentinelInt(77))
        context.battle.round += 1

    monkeypatch.setattr("rules.odds.simulation.resolve_round", mutate_units)
    simulation = Simulation(battle)
    simulation.run_trials(1)
    simulation.run_trials(1)
    assert start_states == [battle, battle]


def test_a_round_changes_nothing_that_a_trial_does_not_restore():
    assert set(FIELD_NAMES) - {field.name for field in fields(UnitState)} == {
        *ROUND_INVARIANT_FIELDS.split(),
        "hp_histogram",
        "count",
    }
    for seed in range(100):
        battle = build_random_battle(seed)
        before = battle.copy()
        for _ in range(4):
            give_random_orders(battle, Random(seed))
            fight_round(battle)
        for unit_before, unit_after in zip(before.units, battle.units, strict=True):
            assert all(
                getattr(unit_before, name) == getattr(unit_after, name) for name in ROUND_INVARIANT_FIELDS.split()
            )
