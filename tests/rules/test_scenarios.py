"""Tests of scenario files: reading, writing, and applying them to new and running battles."""

import tomllib
from dataclasses import replace
from random import Random

import pytest

from rules import roster
from rules.armies.army_file.results import ParsedArmy
from rules.combat.round import fight_round
from rules.errors import UserError
from rules.fog.battle_view import build_battle_view
from rules.fog.visibility import GM_VIEWER, PUBLIC_VIEWER
from rules.model.unit import UNIT_FIELDS
from rules.odds.forecast import forecast
from rules.placement import place_unit
from rules.scenario.importer import import_source, set_up_battle
from rules.scenario.reader import Scenario, parse_content
from rules.scenario.writer import export_scenario
from tests.support.battle_factory import build_battle, build_random_battle, give_random_orders
from tests.support.battlefield_factory import build_field_battle, build_random_field_battle, give_random_field_orders

FORD = """\
name = "The ford"
story = "Hold the near bank."

[rules]
method = "every-blow"
flanking = true

[field]
layout = "Far Bank / Ford (narrow 10) / Near Bank"
goal = "Near Bank"
by = 8

[field.holders]
"Near Bank" = "Shire"

[[units]]
name = "Pikemen"
side = "Shire"
count = 30
place = "Ford"

[[units]]
name = "Orcs"
side = "Horde"
count = 40
place = "Far Bank"

[[units]]
name = "Zorvath"
side = "Horde"
ac = 3
hd = "4+1"
damage = "1d10"
traits = ["hero", "undead"]
place = "Far Bank"
arrives = 3
"""
EXPORTED_FIELD_NAMES = [
    field.name for field in UNIT_FIELDS if field.metadata["columns"] and not field.name.endswith("_id")
]


def load_battle(content, seed="another", **options):
    battle, result = set_up_battle(seed, parse_content(content), **options)
    assert not result.needs_review, result
    return battle


def export_battle(battle):
    return export_scenario(build_battle_view(battle, GM_VIEWER), "Title")


def describe_units(battle):
    """Return each unit's exported fields, with references by name and its arrival counted from the next round."""
    names = {unit.id: unit.name for unit in battle.units}
    return [
        {name: getattr(unit, name) for name in EXPORTED_FIELD_NAMES}
        | {"group": names.get(unit.group_id), "screen": names.get(unit.screen_id)}
        | {"arrival_round": unit.arrival_round and unit.arrival_round - battle.round}
        for unit in battle.units
    ]


def build_generated_battle(seed):
    return build_random_field_battle(seed) if seed % 2 else build_random_battle(seed)


def test_hand_written_scenario_sets_every_part():
    scenario, battle = parse_content(FORD), load_battle(FORD)
    assert (scenario.name, scenario.story) == ("The ford", "Hold the near bank.")
    assert (battle.rules.method, battle.rules.flanking) == ("every-blow", True)
    assert (battle.field.goal, battle.field.goal_round, battle.field.places["Ford"].width) == ("Near Bank", 8, 10)
    assert dict(battle.place_controllers) == {"Far Bank": "Horde", "Ford": "Shire", "Near Bank": "Shire"}
    hero = battle.find_unit("Zorvath")
    assert (hero.is_hero, "undead" in hero.stats.traits, hero.arrival_round) == (True, True, 3)
    assert [unit.name for unit in build_battle_view(battle, PUBLIC_VIEWER).units.values()] == ["Pikemen", "Orcs"]


def test_exported_set_up_imports_as_an_equal_battle():
    for seed in range(80):
        battle = build_generated_battle(seed)
        imported = load_battle(export := export_battle(battle), battle.seed)
        assert (imported.units, imported.rules, imported.field) == (battle.units, battle.rules, battle.field), seed
        assert export_battle(imported) == export, seed


def test_exported_set_up_has_the_same_odds_under_another_seed():
    for seed in range(12):
        battle = build_generated_battle(seed)
        assert forecast(load_battle(export_battle(battle)), 8, seed=1) == forecast(battle, 8, seed=1), seed


def test_export_of_a_running_battle_keeps_its_units_and_holders():
    for seed in range(100):
        battle, random = build_generated_battle(seed), Random(seed)
        for _ in range(random.randint(1, 4)):
            if not battle.is_decided:
                (give_random_field_orders if battle.field else give_random_orders)(battle, random)
                fight_round(battle)
        imported = load_battle(export_battle(battle))
        assert describe_units(imported) == describe_units(battle), seed
        holders = build_battle_view(battle, GM_VIEWER).place_controllers
        expected_holders = {place: side for place, side in holders.items() if side in battle.fighting_sides}
        assert {place: side for place, side in imported.place_controllers if place in holders} == expected_holders, seed


def test_export_counts_rounds_from_the_next_one():
    battle = load_battle(FORD, settings={"approach": 3})
    fight_round(battle)
    document = tomllib.loads(export_battle(battle).decode())
    assert (document["field"]["by"], document["rules"]["approach"], document["units"][2]["arrives"]) == (7, 2, 2)


def test_export_has_no_seed_or_orders():
    battle = build_random_field_battle(3)
    export = export_battle(battle)
    give_random_field_orders(battle, Random(3))
    assert export_battle(replace(battle, seed="secret")) == export


@pytest.mark.parametrize(
    "name", ['"A" \\ b', "[[units]]", "# 1", "007", "=1+1", "'x", "Secret Police", "Ørc 龍", "true"]
)
def test_names_stay_literal(name):
    battle = build_battle(("Orcs", "A", 5, {}), ("Goblins", "B", 5, {}))
    battle.units[0].name = battle.units[0].side = name
    assert describe_units(load_battle(export_battle(battle))) == describe_units(battle)


def test_count_of_an_exported_unit_can_be_edited_alone():
    battle = load_battle(export_battle(load_battle(FORD)).replace(b"count = 40", b"count = 55"))
    assert battle.find_unit("Orcs").strength == (55, 55)


@pytest.mark.parametrize(
    "content",
    [
        *(FORD.encode(encoding) for encoding in ("utf-8-sig", "utf-16")),
        *(FORD.replace("\n", newline).encode() for newline in ("\r\n", "\r")),
        FORD.replace(" ", "\N{NO-BREAK SPACE}"),
        f"```toml\n{FORD}```",
    ],
)
def test_encodings_and_code_blocks_are_read(content):
    assert load_battle(content) == load_battle(FORD)


@pytest.mark.parametrize("text", ["[Rules]\n20 orcs", "[[Units]]\nA:\n20 orcs", "name,side\nOrcs,A", "A:\nOrcs: AC=6"])
def test_army_files_are_not_taken_for_scenarios(text):
    assert isinstance(parse_content(text), ParsedArmy)


@pytest.mark.parametrize(
    ("old", "new", "expected_text"),
    [
        ("story", "seed", "“seed” in the scenario"),
        ("flanking", "flank", "“flank”"),
        ("by = 8", "until = 8", "“until” in [field]"),
        ("arrives", "arives", "“arives” in the unit “Zorvath”. Did you mean arrives?"),
        ("arrives", "order", "“order”"),
        ("[[units]]", "[[unit]]", "Did you mean units?"),
        ('"4+1"', "4+1", "Line 32"),
        ('"The ford"', "“The ford”", "straight quotes"),
        ("count = 30", "count = 2027-01-02", "“count” takes"),
        ("count = 30", f"count = 0x{'f' * 9_000}", "“count” takes"),
        ("count = 30", f"count = {'[' * 9_000}", "scenario"),
        ("count = 30", "count = 2.5", "Row 16"),
        ("by = 8", "", "goal and by"),
        ('Bank" = "Shire"', 'Bank" = "Gondor"', "Gondor"),
        ('"Near Bank" =', "Moon =", "Moon"),
        ('side = "Horde"', "", "Row 22: It has no side"),
        ("Hold the near bank.", "x" * 1_501, "1,500"),
        ("[rules]", "[[rules]]", "[rules] is a heading"),
    ],
    ids=lambda value: value[:20],
)
def test_invalid_scenario_is_refused_with_the_cause(old, new, expected_text):
    with pytest.raises(UserError) as error:
        set_up_battle("seed", parse_content(FORD.replace(old, new)))[1].raise_for_failed_lines()
    assert expected_text in str(error.value)


def test_mutated_scenarios_raise_only_user_errors():
    values = ["1", "-1", "1.5", "nan", "true", '""', '"none"', "[]", "[[1]]", "{}", "{a = 1}", "07:30:00", '"\\u0000"']
    lines = FORD.splitlines()
    assignments = [(index, line.partition(" = ")[0]) for index, line in enumerate(lines) if " = " in line]
    refused_count = 0
    for index, key in assignments:
        for value in values:
            try:
                set_up_battle(
                    "seed", parse_content("\n".join([*lines[:index], f"{key} = {value}", *lines[index + 1 :]]))
                )
            except UserError:
                refused_count += 1
    assert refused_count > 5 * len(assignments)


def test_options_override_the_file_even_with_default_values():
    battle, result = set_up_battle("seed", parse_content(FORD), {"method": "attack-roll"}, "North / South")
    assert (battle.rules.method, battle.rules.flanking) == ("attack-roll", True)
    assert {unit.place for unit in battle.units} == {"North", "South"} and not result.failed_lines


def test_holder_of_a_vacant_place_survives_corrections_and_renaming():
    battle = load_battle(FORD)
    for place in ("Near Bank", "Far Bank"):
        place_unit(battle, battle.find_unit("Orcs"), place, None)
    roster.edit_unit(battle, battle.find_unit("Pikemen"), {"side": "Vale"})
    assert battle.get_place_controller("Near Bank") == "Vale"


def test_hidden_side_holds_no_place():
    battle = load_battle(FORD.replace('place = "Ford"', 'place = "Ford"\nhidden = true'))
    assert "Shire" not in dict(battle.place_controllers).values()


def test_empty_battle_keeps_its_own_rules_and_fog():
    battle = build_battle(method="multiply")
    result = import_source(battle, parse_content(FORD.replace("flanking", 'fog = "off"\nflanking')))
    assert (battle.rules.method, battle.rules.fog, battle.rules.flanking) == ("multiply", "stats", True)
    assert [diagnostic.kind for diagnostic in result.diagnostics] == ["ignored", "ignored", "read"]


def test_running_battle_takes_only_units_and_no_outside_owner():
    units = ("Guards", "Shire", 50, {"stats": "Ogre", "place": "Ford"}), ("Ogres", "Horde", 50, {"place": "Far Bank"})
    battle = build_field_battle("Far Bank / Ford", *units, fog="numbers")
    fight_round(battle)
    previous = battle.copy()
    text = FORD.replace("flanking", 'fog = "off"\nflanking').replace("count = 40", 'count = 40\nowner = "<@123>"')
    assert isinstance(scenario := parse_content(text), Scenario) and import_source(battle, scenario).needs_review
    assert (battle.rules, battle.field) == (previous.rules, previous.field)
    assert not battle.get_owner_sides(["<@123>"]) and battle.find_unit("Zorvath").arrival_round == 4


def test_units_are_read_by_the_files_armour_rule():
    battle = build_battle(("Goblins", "B", 5, {}))
    import_source(battle, parse_content('[rules]\narmour = "ascending"\n[[units]]\nname = "Orcs"\nside = "A"\nac = 9'))
    assert (battle.find_unit("Orcs").stats.ac, battle.rules.armour) == (9, "auto")
