"""Army import from free-form lists."""

from dataclasses import replace

import pytest

from rules.armies import bestiary
from rules.errors import UserError
from tests.support.army_import import collect_import_diagnostics, import_units
from tests.support.battle_factory import build_battle

STAT_BLOCK = "Bog Men (12): AC 7, HD 2, Dmg 2d4, ML 9"


@pytest.mark.parametrize(
    ("army_text", "expected"),
    [
        ("20 orcs, 3 ogres and a troll", {"Orcs": 20, "Ogres": 3, "Troll": 1}),
        ("```ansi\n\x1b[32m20 orcs\x1b[0m\n```", {"Orcs": 20}),
        ("20 orcs led by two ogres", {"Orcs": 20, "Ogres": 2}),
        ("20 orcs with 2 axes each", {"Orcs": 20}),
        ("20 orcs\nThey carry torches and hate elves.\n3 ogres", {"Orcs": 20, "Ogres": 3}),
        ("20 orcs\n  3 of them carry drums\n(painted red)\nTactics: charge at once", {"Orcs": 20}),
        ("Order of Battle\nHorde:\n- **20 orcs**\n~~5 ogres~~", {"Orcs": 20}),
        ("Ant, Driver x3\nOrcs 2 (10)\nGoblins (archers) x5", {"Ant, Driver": 3, "Orcs 2": 10, "Goblins": 5}),
        ("Town Guard: 30 heavy footmen\nElf 3\nCleric 6", {"Town Guard": 30, "Elf": 3, "Cleric 6": 1}),
        (f"{STAT_BLOCK}\n10 Veterans, morale 10", {"Bog Men": 12, "Veterans": 10}),
        (f"{STAT_BLOCK}\nLevel 3 Fighter\nAnn: level 4 thief", {"Bog Men": 12, "Level 3 Fighter": 1, "Ann": 1}),
        (f"{STAT_BLOCK}\n5 HD hydra\n2 Hellhounds (4 HD)", {"Bog Men": 12, "Hydra (5 HD)": 1, "Hellhounds (4 HD)": 2}),
        (f"{STAT_BLOCK}\nKing: A 3 HD king has 15 hp and AC 4.\n▶ Wolf riders: Some ride.", {"Bog Men": 12}),
        ("### Bog Imp\nSmall, damp things with pale skin.\nAC 6, HD 1\nML 6\n2 ogres", {"Bog Imp": 1, "Ogres": 2}),
        ("Bog Men (12): AC 7, HD 2, Att\n2 claws (1d4), ML 9", {"Bog Men": 12}),
    ],
)
def test_list_yields_exactly_the_expected_units(army_text, expected):
    assert {unit.name: unit.count for unit in import_units(army_text)} == expected


@pytest.mark.parametrize("line", ["10 Frobs, morale 10", "Frobs", "Big Frobs", "Frobs, morale 10", "Orcs, 20, 6, 1"])
def test_unparsable_unit_line_is_rejected(line):
    with pytest.raises(UserError, match="Row 2: "):
        import_units(f"{STAT_BLOCK}\n{line}")


@pytest.mark.parametrize(
    ("army_text", "creature", "overrides"),
    [
        ("3 minotaurs (AC 3)", "Minotaur", {"ac": 16}),
        ("3 minotaurs AC 3 [16]", "Minotaur", {"ac": 16}),
        ("Minotaurs x3\nAC: 3\nMorale: 9", "Minotaur", {"ac": 16, "morale": 9}),
        ("3 trolls, ML 6", "Troll", {"morale": 6}),
        ("3 ogres (hp 4, 5, 9)", "Ogre", {"hp": 6}),
        ("3 pikemen (AC 3)", "Pikeman", {"ac": 16}),
        ("3 Hydra (7 HD), AC 2", "Hydra (7 HD)", {"ac": 17}),
    ],
)
def test_partial_stats_override_the_bestiary_creature(army_text, creature, overrides):
    (unit,), default_stats = import_units(army_text), bestiary.resolve_creature(creature).stats
    assert (unit.count, unit.stats) == (3, replace(default_stats, **overrides, derived=unit.stats.derived))


@pytest.mark.parametrize(
    ("army_text", "expected"),
    [
        ("20 orcs (axes 1d8)", "“axes 1d8”"),
        ("20 orcs\nThey hate elves.", "“They hate elves.”"),
        ("20 orcs\nThey are joined by 3 trolls.", "adds nobody"),
    ],
)
def test_unused_text_is_quoted_in_diagnostics(army_text, expected):
    assert expected in collect_import_diagnostics(army_text)


def test_common_troop_types_are_in_the_bestiary():
    units = import_units("20 pikemen\n20 spearmen\n30 militiamen\n5 knights\na catapult\nGate")
    assert [(unit.stats.damage_text, unit.is_fixed) for unit in units] == [
        *((damage, False) for damage in ("pike 1d8", "spear 1d6", "spear 1d6", "sword 1d8 or lance 1d6")),
        *[("", True)] * 2,
    ]
    assert [power.name for power in units[4].stats.powers] == ["catapult"]


@pytest.mark.parametrize("name", ["Knight", "Pikemen", "Gate", "Catapult", "Militia"])
@pytest.mark.parametrize(
    "explicit_stats", [{"ac": "1", "hd": "6"}, {"hp": "40"}, {"ac": "2"}, {"stats": "Heavy Footman"}]
)
def test_generic_name_with_explicit_stats_is_not_looked_up(name, explicit_stats):
    generic_unit, custom_unit = build_battle((name, "A", 1, explicit_stats), ("Frob", "A", 1, explicit_stats)).units
    assert generic_unit.stats == custom_unit.stats


def test_listed_generic_name_with_hp_is_not_looked_up():
    knight, frob = import_units("Knight (hp 30)\nFrob (hp 30)")
    assert knight.stats == frob.stats


def test_wiki_links_are_parsed_as_names():
    units = import_units("- 20 [[Goblin]]\n- 5 [[Bestiary/Orc|orcs]] w/ axes")
    assert [(unit.name, unit.count) for unit in units] == [("Goblin", 20), ("Orcs", 5)]


@pytest.mark.parametrize(
    "army_text",
    [
        "# Horde\n## Main body\n20 goblins\n## In ambush\n3 ogres\n# Town\n## Walls\n20 archers",
        "# The raid\n## Horde\n20 goblins\n### Reserves\n3 ogres\n## Town\n### Walls\n20 archers",
    ],
)
def test_subheadings_do_not_create_sides(army_text):
    actual = [(unit.side, unit.is_hidden) for unit in import_units(army_text, None)]
    assert actual == [("Horde", False), ("Horde", True), ("Town", False)]


def test_count_is_the_remaining_column_or_else_starting():
    (unit,) = import_units("Unit,Starting,Killed,Remaining\nVeterans,40,12,28")
    (full_strength_unit,) = import_units("Unit,Starting\nVeterans,40")
    assert (unit.count, unit.starting_count, full_strength_unit.count) == (28, 40, 40)
