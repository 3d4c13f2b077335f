"""Stats and abilities from the bestiary and from character classes, and their preservation by edits and exports."""

import pytest

from rules import roster
from rules.armies import bestiary, characters
from rules.armies.army_file.loader import parse_army_file, parse_army_text
from rules.armies.csv_export import export_csv
from rules.army_import import import_army
from rules.combat.power_targets import can_power_affect
from rules.combat.round import fight_round
from rules.errors import UserError
from rules.fog.battle_view import build_battle_view
from rules.fog.visibility import GM_VIEWER
from rules.model import hp_histogram
from rules.model.field_metadata import get_field_columns
from rules.model.unit import UNIT_FIELDS, Modifier
from rules.parsing.powers import parse_powers
from rules.parsing.stats import format_stats
from tests.support.battle_factory import build_battle, order_unit

PERSON_NAMES = (
    "Acolyte, Bandit, Berserker, Brigand, Buccaneer, Bugbear, Dervish, Dryad, Dwarf, Elf, Gnoll, Gnome, Goblin, "
    "Halfling, Hobgoblin, Kobold, Lizard Man, Medium, Merchant, Merman, Neanderthal (Caveman), Nixie, Noble, Nomad, "
    "Normal Human, Ogre, Orc, Pirate, Pixie, Sprite, Trader, Troglodyte, Veteran, Veteran (2 HD), Veteran (3 HD)"
)
TROOP_TYPES = bestiary.list_creature_names()[-18:-2]  # the last two are the catapult and the gate


def add_unit(name="Test", battle=None, side="A", **options):
    return roster.add(
        battle or build_battle(), {"name": name, "side": side} | {key: str(value) for key, value in options.items()}
    )


def format_unit_stats(unit):
    return format_stats(unit.stats)


def join_diagnostics(diagnostics):
    return "; ".join(diagnostic.text for diagnostic in diagnostics)


def assert_export_round_trips(battle):
    imported_battle = build_battle(seed=battle.seed)
    import_army(imported_battle, parse_army_file(export_csv(build_battle_view(battle, GM_VIEWER))))
    for original, imported in zip(battle.units, imported_battle.units, strict=True):
        for field in UNIT_FIELDS:
            assert not get_field_columns(field) or getattr(original, field.name) == getattr(imported, field.name), (
                original.name,
                field.name,
            )


def incapacitate_figures(unit, condition, figure_count):
    incapacitated, remaining = hp_histogram.split_most_wounded(unit.hp_histogram, figure_count)
    unit.add_incapacitated(condition, incapacitated)
    unit.condition = None if remaining else condition
    unit.set_histogram(remaining)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Giant Scorpion", {"damage": "claw 1d10/claw 1d10/sting 1d4 + poison", "special": ""}),
        ("Wight", {"damage": "touch + drain 1", "traits": "needs-silver, undead", "special": ""}),
        ("Mummy", {"traits": "undead, half-damage, only fire magic"}),
        ("Troll", {"traits": "regenerates 3, trollish", "special": ""}),
        ("Bone Golem", {"traits": "needs-magic, unliving, immune cold fire gas lightning"}),
        ("White Dragon", {"powers": "cold breath", "traits": "flying, inured cold, resists cold"}),
        ("Hellhound (4 HD)", {"powers": "fire breath: 4d6 catches 1 no limit", "traits": "inured fire"}),
        ("Basilisk", {"damage": "bite 1d10 + petrification", "powers": "petrifying gaze"}),
        ("Wolf Rider", {"damage": "spear 1d6/bite 2d4"}),
        ("Hydra (7 HD)", {"hp": "56", "traits": "heads"}),
        *((name, {"traits": "", "powers": ""}) for name in ("Orc", "Veteran", "Bandit")),
    ],
)
def test_bestiary_creature_has_expected_abilities(name, expected):
    assert format_unit_stats(add_unit(name).unit).items() >= expected.items()


def test_hold_person_affects_only_persons():
    (hold_person,) = parse_powers("hold person")
    affected_names = {
        name for name in bestiary.list_creature_names() if can_power_affect(hold_person, add_unit(name, count=2).unit)
    }
    assert affected_names == {*PERSON_NAMES.split(", "), *TROOP_TYPES}


def test_creature_without_attacks_produces_a_diagnostic():
    harmless = {
        name for name in bestiary.list_creature_names() if "damage: " in join_diagnostics(add_unit(name).diagnostics)
    }
    assert harmless == {"Draft Horse", "Gate", "Green Slime", "Normal Bat", "Rust Monster", "Shrieker", "Sprite"}
    assert "left to the GM" in join_diagnostics(add_unit("Green Slime").diagnostics)


@pytest.mark.parametrize(
    ("name", "count", "morale"),
    [("Orc", 1, 6), ("Orc", 2, 8), ("Dwarf", 19, 8), ("Gnome", 20, 10), ("Elf", 15, 10), ("Wolves", 4, 8)],
)
def test_group_morale_depends_on_count(name, count, morale):
    parsed_unit = add_unit(name, count=count)
    assert parsed_unit.unit.stats.morale == morale
    assert (f"morale {morale}, not" in join_diagnostics(parsed_unit.diagnostics)) == (count not in (1, 19))
    assert add_unit(name, count=count, morale=5).unit.stats.morale == 5


def test_options_add_to_a_creatures_abilities_and_none_clears_them():
    dragon = format_unit_stats(add_unit("Red Dragon", traits="out of reach", powers="sleep").unit)
    assert (dragon["traits"], dragon["powers"]) == (
        "flying, out-of-reach, inured fire, resists fire",
        "fire breath, sleep",
    )
    overridden_stats = add_unit("Red Dragon", traits="none", powers="none").unit.stats
    assert (overridden_stats.traits, overridden_stats.powers) == ((), ())


@pytest.mark.parametrize(
    ("name", "area", "powers"),
    [
        ("Red Dragon", "6d6 catches 15 save breath half 3 uses", "fire breath: 6d6 catches 15"),
        ("Red Dragon", "none", ""),
        ("Ogre", "none", ""),
        ("Medusa", "2d6", "petrifying gaze; area attack: 2d6 magic catches 9 no save"),
    ],
)
def test_area_option_replaces_the_first_offensive_power(name, area, powers):
    assert format_unit_stats(add_unit(name, area=area).unit)["powers"] == powers


@pytest.mark.parametrize(
    "text", ["Magic-user 5", "MU5", "m-u 5", "5th-level magic-user", "level 5 Magic User", "Wizard (5th level)"]
)
def test_class_and_level_accept_notation_variants(text):
    parsed_unit = add_unit(stats=text)
    assert parsed_unit.unit.stats == add_unit(text).unit.stats
    assert (
        format_unit_stats(parsed_unit.unit).items()
        >= {
            "hp": "12",
            "damage": "",
            "missile": "thrown dagger 1d4",
            "powers": "fireball, sleep, magic missile",
            "traits": "hero",
        }.items()
    )
    assert "no armour, thrown dagger 1d4; the spells fireball, sleep, magic missile" in join_diagnostics(
        parsed_unit.diagnostics
    )


def test_character_stats_come_from_its_class():
    stats = add_unit(stats="F10").unit.stats
    assert (stats.ac, str(stats.hd), stats.hp, stats.attack, stats.saves) == (17, "9+2", 42, 7, (6, 7, 8, 8, 10))
    assert add_unit(stats="F7", count=4).unit.stats.traits == ("person",)


def test_cleric_has_turn_undead_in_addition_to_spells():
    default_powers = "turn undead, cure serious wounds, bless, hold person, cure light wounds x2"
    assert format_unit_stats(add_unit("Cleric 6").unit)["powers"] == default_powers
    assert [(power.name, power.level) for power in add_unit("C6", powers="blight").unit.stats.powers] == [
        ("turn undead", 6),
        ("blight", 0),
    ]


def test_unit_name_resolves_to_a_creature_before_a_class():
    assert add_unit("Elf 3").unit.stats == add_unit(stats="Elf").unit.stats == bestiary.resolve_creature("Elf").stats
    assert add_unit(stats="Elf 3").unit.stats.traits == ("elf", "hero")
    assert add_unit("C3", ac=5).unit.stats.level is None and add_unit("Fighter 2", hd=1).unit.stats.level is None


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [("Thief", "level too"), ("Halfling 9", "from 1 to 8"), ("Fihgter 3", "Did you mean Fighter 3")],
)
def test_invalid_class_or_level_is_rejected(text, expected_message):
    with pytest.raises(UserError, match=expected_message):
        add_unit(stats=text)


@pytest.mark.parametrize(
    "army_text",
    [
        "Aldric: Fighter 7\n- Mira (MU5)\n3 elves",
        "Name,Class,Level,Count\nAldric,Fighter,7,\nMira,MU 5,,\nElves,Infantry,,3",
    ],
)
def test_army_file_imports_characters(army_text):
    battle = build_battle()
    import_army(battle, parse_army_text(army_text), "Town")
    assert [(unit.name, unit.count, unit.stats.level) for unit in battle.units] == [
        ("Aldric", 1, 7),
        ("Mira", 1, 5),
        ("Elves", 3, None),
    ]


@pytest.mark.parametrize(
    ("options", "change", "powers"),
    [
        ({"stats": "MU1"}, {"stats": "MU5"}, "fireball, sleep, magic missile"),
        ({"stats": "MU5", "powers": "fireball x3"}, {"stats": "MU9"}, "fireball x3"),
        ({"stats": "MU5", "powers": "fireball, wand of fear"}, {"stats": "F5"}, "wand of fear"),
        ({"stats": "C1"}, {"stats": "C2"}, "turn undead, cure light wounds"),
        ({"stats": "Ogre", "powers": "fireball x2"}, {"level": "8"}, "fireball x2"),
    ],
)
def test_powers_are_updated_when_level_or_class_changes(options, change, powers):
    battle = build_battle(("Test", "A", 1, options))
    roster.edit_unit(battle, unit := battle.units[0], change)
    assert unit.stats.powers == parse_powers(powers, int(change.get("level") or change["stats"][-1]))


def test_editing_stats_replaces_only_innate_modifiers():
    battle = build_battle(("Berserkers", "A", 5, {"modifiers": "walls (ac +4)"}))
    unit, walls = battle.units[0], Modifier("walls", ac=4)
    assert unit.modifiers == (Modifier("battle rage", attack=2, innate=True), walls)
    roster.edit_unit(battle, unit, {"hp": "6"})
    assert len(unit.modifiers) == 2
    roster.edit_unit(battle, unit, {"stats": "Warp Beast"})
    assert unit.modifiers == (Modifier("displacement", ac=2, innate=True), walls)


def test_hydra_has_eight_hit_points_per_head():
    assert add_unit("Hydra (5 HD)", hd=14).unit.stats.hp == 112


def test_removing_a_power_clears_its_use_count_and_order():
    battle = build_battle(("Mira", "A", 1, {"stats": "MU5"}), ("Orcs", "B", 9))
    mira = battle.units[0]
    mira.power_use_counts = (("magic missile", 1), ("sleep", 1))
    order_unit(battle, "Mira", power="fireball")
    diagnostics = roster.edit_unit(battle, mira, {"powers": "sleep x2"})
    assert (mira.power_use_counts, mira.order.action) == ((("sleep", 1),), None)
    assert "lost fireball and magic missile" in join_diagnostics(diagnostics)


def test_area_attack_use_count_transfers_to_the_bestiary_breath():
    battle = build_battle(("Wyrm", "A", 1, {"hd": 10, "area": "hp 3 uses", "area_used": 2}))
    roster.edit_unit(battle, battle.units[0], {"stats": "Red Dragon"})
    assert battle.units[0].power_use_counts == (("fire breath", 2),)


def test_edit_updates_incapacitated_figures():
    battle = build_battle(("Ogres", "A", 3))
    incapacitate_figures(ogres := battle.units[0], "asleep", 3)
    roster.edit_unit(battle, ogres, {"hp": "10"})
    assert (ogres.status, ogres.condition, ogres.incapacitated) == ("struck-down", "asleep", (("asleep", ((10, 3),)),))
    assert_export_round_trips(battle)
    roster.edit_unit(battle, ogres, {"count": "2"})
    assert (ogres.status, ogres.condition, ogres.starting_count, ogres.incapacitated_counts, ogres.slain_count) == (
        "fighting",
        None,
        5,
        {"asleep": 3},
        0,
    )


def test_editing_a_paralysed_hero_keeps_the_condition_for_hp_and_clears_it_for_count():
    battle = build_battle(("Fighter 7", "A", 1))
    incapacitate_figures(hero := battle.units[0], "paralysed", 1)
    assert "still paralysed" in join_diagnostics(roster.edit_unit(battle, hero, {"hp_left": "9"}))
    assert (hero.status, hero.incapacitated) == ("down", (("paralysed", ((9, 1),)),))
    roster.edit_unit(battle, hero, {"count": "1"})
    assert (hero.status, hero.starting_count, hero.incapacitated, hero.condition) == ("fighting", 1, (), None)


def test_every_creature_round_trips_through_export_after_combat():
    for name in bestiary.list_creature_names():
        battle = build_battle((name, "A", 3), ("Foes", "B", 6, {"stats": "Ogre", "powers": "sleep, hold monster"}))
        for _ in range(3):
            fight_round(battle)
        assert_export_round_trips(battle)


@pytest.mark.parametrize("name", characters.CLASSES)
def test_every_character_round_trips_through_export(name):
    levels = range(1, characters.get_max_level(name) + 1)
    assert_export_round_trips(build_battle(*((f"U{level}", "A", 1, {"stats": f"{name} {level}"}) for level in levels)))


@pytest.mark.parametrize(
    ("enemy", "expect_warning"),
    [
        ({"stats": "Veteran"}, True),
        ({"stats": "Veteran", "powers": "sleep, blight"}, True),
        ({"stats": "Veteran", "missile": "silver arrow 1d6"}, False),
        ({"stats": "Cleric 3"}, False),
        ({"stats": "Gargoyle"}, False),
        ({"stats": "Draft Horse"}, False),
    ],
)
def test_invulnerable_unit_warning_is_independent_of_add_order(enemy, expect_warning):
    wights_last = add_unit("Wights", build_battle(("Foe", "B", 1, enemy)))
    wights_first = add_unit("Foe", build_battle(("Wights", "B", 1)), **enemy)
    for parsed_unit in (wights_last, wights_first):
        assert ("no enemy of Wights" in join_diagnostics(parsed_unit.diagnostics)) == expect_warning


def test_import_checks_invulnerability_after_adding_all_units():
    def list_warning_flags(army_text):
        return [
            "no enemy" in join_diagnostics(parsed_unit.diagnostics)
            for parsed_unit in import_army(build_battle(), parse_army_text(army_text))
        ]

    assert list_warning_flags("A:\n9 orcs\nB:\n2 wights") == [False, True]
    assert list_warning_flags("A:\n9 orcs\nB:\n2 wights\nA:\nCleric 5") == [False] * 3


@pytest.mark.parametrize(
    ("query", "expected_names"),
    [
        ("Giant Spider", ["Crab Spider", "Black Widow", "Tarantella"]),
        ("spiders", ["Crab Spider", "Black Widow", "Tarantella"]),
        ("Giant Snake", ["Sea Snake", "Pit Viper", "Rock Python"]),
        ("Giant Beetles", ["Fire Beetle", "Oil Beetle", "Tiger Beetle"]),
    ],
)
def test_unknown_creature_error_suggests_creatures_of_the_same_kind(query, expected_names):
    with pytest.raises(UserError) as error:
        bestiary.resolve_creature(query)
    assert all(name in str(error.value) for name in expected_names) and "Giant Bat" not in str(error.value)
