"""Plain marks hide a unit at once. Any other text that is not understood needs a review."""

import io
import random
import string

import openpyxl
import pytest
from odf import office, opendocument, style, table, text
from openpyxl.comments import Comment

from rules.armies import bestiary
from rules.armies.army_file.loader import parse_army_file
from rules.army_import import ReviewChoices, import_usable_units
from rules.errors import UserError
from tests.support.battle_factory import build_battle

NOTE_TEMPLATES = (
    *("20 goblins ({})", "20 goblins [{}]", "20 goblins - {}", "Goblins x20, {}", "20 goblins. {}", "20 goblins // {}"),
    *("Goblins ({}) x20", "20 goblins (AC 3, {})", "20 goblins\n  - {}", "20 goblins\n({})", "Horde ({}):\n20 goblins"),
    *("5 orcs and 20 goblins ({})", "20 Goblins ({}): AC 6, HD 1", "20 Goblins: AC 6, HD 1, ML 7 ({})"),
    *("20 Goblins: AC 6, HD 1; Special: {}", "Name,Count,Notes\nGoblins,20,{}", "Name,Count,Tags\nGoblins,20,{}"),
    *("Name,Count\nGoblins ({}),20", "Name,Notes\n20 Goblins ({}),", "Name,Count,\nGoblins,20,{}\nOrcs,1,"),
    *("Name,Count,Notes\nGoblins,20,\n,,{}", "Name,Count,Special\nGoblins,20,{}"),
)
OTHER_TEMPLATES = (
    *("20 goblins {}", "{}\n20 goblins", "20 goblins\n{}", "{}\nHorde:\n20 goblins", "20 goblins\nTotal: 20 {}"),
    *("20 Goblins: AC 6 {}, HD 1", "20 Goblins: AC 6, HD 1, Dmg 1d6 ({})", "20 Goblins: AC 6, HD 1, MV 60' {}"),
    *("20 Goblins: AC 6, HD 1, AL Chaotic, {}", "20 Goblins: AC 6, HD 1\n{}", "20 goblins, ML 7 {}"),
    *("# Horde\n## {}\n20 goblins\n# Town\n5 elves", "{}:\nHorde:\n20 goblins", "Horde:\n20 goblins\n{}:"),
    *("Town:\n5 elves\nHorde:\n5 orcs\n{}:\n20 goblins", "Name,Count,{}\nGoblins,20,yes", "{}\nName,Count\nGoblins,20"),
    *(
        "Name,Count,Stats\nGoblins ({}),20,Goblin",
        "Name,Count,Damage\nGoblins,20,{} 1d6",
        "Name,Count\n# {}\nGoblins,20",
    ),
    *("Name,Count,Morale\nGoblins,20,7 ({})", "Name,Count,Place\nGoblins,20,{}", "Name,Count,XP\nGoblins,20,{}"),
    *("Name,Count,Side\nGoblins,20,Horde ({})", "Name,Count,Stats\nGoblins,20,AC 6; HD 1 ({})"),
    *("Name,Count,Class\nGoblins,20,{}", "Name,Count,Type\nGoblins,20,{}", "Name,Count\nGoblins,20\nTotal,20 {}"),
    *(
        "Name,Count,Traits\nGoblins,20,{}",
        "Name,Count,Powers\nGoblins,20,sleep {}",
        "Name,Count,Saves\nGoblins,20,F1 {}",
    ),
    *("Name,Count,Modifiers\nGoblins,20,{}", "Name,Count,Area\nGoblins,20,2d6 {}", "Name,Count\nGoblins,20 {}"),
)
UNKNOWN_NOTES = (
    "posing as pilgrims",
    "hiden",
    "if the gate falls",
    "GM only",
    "versteckt",
    "в засаде",
    "turn up later",
)


def import_army_data(data, side=None, choices=None):
    army = parse_army_file(data if isinstance(data, bytes) else data.encode())
    has_sides = any(row.unit_input.get("side") for row in army.rows)
    return import_usable_units(build_battle(), army, side or (None if has_sides else "Horde"), choices)


def get_hidden_by_name(result):
    return {parsed_unit.unit.name: parsed_unit.unit.is_reserve for parsed_unit in result.parsed_units}


def list_hidden_names(result):
    return [name for name, is_hidden in get_hidden_by_name(result).items() if is_hidden]


@pytest.mark.parametrize("template", NOTE_TEMPLATES)
def test_plain_mark_hides_the_unit_without_a_review(template):
    for mark in ("hidden", "SECRET", "ambush", "reserve", "arrives round 3", "hidden until round 3"):
        result = import_army_data(template.format(mark))
        (unit,) = (parsed_unit.unit for parsed_unit in result.parsed_units if parsed_unit.unit.count == 20)
        assert (unit.name, unit.side, unit.status) == ("Goblins", "Horde", "reserve"), mark
        assert unit.arrival_round == (3 if "3" in mark else None), mark
        assert not result.needs_review, mark


@pytest.mark.parametrize("template", NOTE_TEMPLATES + OTHER_TEMPLATES)
def test_unknown_text_in_any_position_needs_a_review(template):
    rng = random.Random(template)
    random_notes = [
        " ".join("".join(rng.choices(string.ascii_lowercase, k=rng.randint(5, 9))) for _ in range(rng.randint(1, 4)))
        for _ in range(10)
    ]
    for note in (*UNKNOWN_NOTES, "🤫", *random_notes):
        try:
            result = import_army_data(template.format(note))
        except UserError:
            continue  # A refusal adds nothing either.
        assert result.needs_review, note


@pytest.mark.parametrize(
    ("army_text", "expected_hidden"),
    [
        ("5 orcs\n||20 goblins||\n2 ogres", ["Goblins"]),
        ("5 orcs\n||20 goblins\n3 trolls\n4 wights||\n2 ogres", ["Goblins", "Trolls", "Wights"]),
        ("5 orcs\n<!--\n20 goblins\n3 trolls\n-->\n2 ogres", ["Goblins", "Trolls"]),
        ("5 orcs\n%% 20 goblins\n3 trolls %%\n2 ogres", ["Goblins", "Trolls"]),
        ("Name,Count\nOrcs,5\n||Goblins,20\nTrolls,3\nWights,4||\nOgres,2", ["Goblins", "Trolls", "Wights"]),
        ("|Name|HD|Count|\n|-|-|-|\n|Orcs||5|\n||\n|Goblins||20|\n||\n|Ogres|4|2|", ["Goblins"]),
        ("5 orcs\n20 hidden goblins\n4 Orc Ambushers", ["Hidden Goblins", "Orc Ambushers"]),
        ("20 goblins (hidden), 5 orcs", ["Goblins"]),
        ("5 orcs\nReserves: 20 goblins\n2 ogres", ["Goblins"]),
        ("Horde:\n5 orcs\nHorde reserves:\n20 goblins\nTown:\n5 elves", ["Goblins"]),
        ("The Battle of the Ford\nHorde:\n5 orcs\nInvisible Stalker\n2 ogres (not hidden)\nTotal: 8", []),
        ("Side: The Hidden Hand\n5 bandits", []),
        ("Reinforced Gate: AC 5, HD 10, Dmg none", []),
        ("Orcs (6): AC 6 [13]; HD 1; Att 1 x spear (1d6); MV 120' (40'); ML 8; AL Chaotic; XP 10", []),
        ("Name,Side,Count\nOrcs,A,5\nReserves,,\nOgres,A,2\nElves,B,2", ["Ogres"]),
        ("Name,Side,Count\nOrcs,Horde (hidden),5\nOgres,,2\nElves,Town,2", ["Orcs", "Ogres"]),
        ("Name,Count,Stats,Hidden\nSecret Police,5,Bandit,no\nAmbushers,5,Orc,", ["Ambushers"]),
    ],
)
def test_understood_army_needs_no_review(army_text, expected_hidden):
    result = import_army_data(army_text)
    assert (list_hidden_names(result), result.needs_review) == (expected_hidden, False)


@pytest.mark.parametrize(
    ("army_text", "expected_hidden"),
    [
        ("20 goblins (posing as pilgrims)", []),
        ("20 goblins (hidden in the woods)", ["Goblins"]),
        ("20 goblins (arrives round 3 or 4)", ["Goblins"]),
        ("Name,Count,Hide\nOrcs,5,yes", []),
        ("Unit,Qty,Visible\nVeterans,40,1\nOrcs,30,0", []),
        ("Horde:\n5 orcs\nGoblin reinforcements:\n20 goblins", ["Goblins"]),
        ("Horde:\n5 orcs\nIf the gate falls:\n20 goblins", []),
        ("Horde:\n5 orcs\n# Hidden\n## Horde\n20 goblins\n## Town\n5 elves", ["Goblins", "Elves"]),
        ("# Horde\n5 orcs", []),
        ("5 orcs\n||20 goblins\n2 ogres", ["Goblins", "Ogres"]),
        ("5 orcs\nSubtotal: 5", []),
        ("30 bandits\n  10 archers\n  20 pikemen", []),
    ],
)
def test_guess_or_note_needs_a_review(army_text, expected_hidden):
    result = import_army_data(army_text)
    assert (list_hidden_names(result), result.needs_review) == (expected_hidden, True)
    assert not any(parsed_unit.unit.arrival_round for parsed_unit in result.parsed_units)


@pytest.mark.parametrize(
    "template",
    [
        *("/* {} */", "/*{}*/", "/* {}\n5 ogres */", "/*\n{}\n*/", ">! {} !<", "# {}", "-# {}", "({})", "[{}]"),
        *("{{{}}}", "<{}>", "{}*", "{} †", "{}?", "/* {}: AC 6, HD 1 */", "{}*: AC 6, HD 1"),
        *("{} and 5 ogres, arrives round 3", "{}, 5 ogres - hidden"),
    ],
)
def test_unknown_markup_or_an_ambiguous_mark_needs_a_review(template):
    assert import_army_data("Horde:\n5 orcs\n" + template.format("20 goblins")).needs_review


@pytest.mark.parametrize("name", ["#Ogres", "Ogres*", "Ogres?", "/* Ogres"])
def test_unknown_markup_in_a_name_cell_needs_a_review(name):
    assert import_army_data(f"Name,Count,Stats\nOrcs,5,\n{name},2,Ogre").needs_review


@pytest.mark.parametrize(
    "text",
    [
        *("**20 goblins**", "20 *goblins*", "* 20 goblins", "***\n20 goblins", "Band #2: 20 goblins"),
        *("## 20 Goblins\nAC 6, HD 1", "20 Goblins: AC 6, HD 1**, #AT 1"),
    ],
)
def test_markdown_and_stat_notation_need_no_review(text):
    assert not import_army_data(f"Horde:\n5 orcs\n{text}").needs_review


def test_reinforced_gate_keeps_its_name_and_is_public():
    assert get_hidden_by_name(import_army_data("Name,Stats\nReinforced Gate,Gate")) == {"Reinforced Gate": False}
    result = import_army_data("Reinforced Gate")
    assert (get_hidden_by_name(result), result.needs_review) == ({"Reinforced Gate": False}, True)


def test_reserves_heading_keeps_the_current_side():
    _, ogres = import_army_data("Horde:\n5 orcs\nReinforcements (round 3):\n2 ogres").parsed_units
    assert (ogres.unit.side, ogres.unit.arrival_round) == ("Horde", 3)


def test_mark_in_the_side_option_hides_every_unit():
    (orcs,) = import_army_data("5 orcs", "Horde (hidden)").parsed_units
    assert (orcs.unit.side, orcs.unit.is_hidden) == ("Horde", True)


def test_bestiary_names_are_public_and_need_no_review():
    results = {name: import_army_data(f"2 {name}") for name in bestiary.list_creature_names()}
    assert not [name for name, result in results.items() if result.needs_review or list_hidden_names(result)]


def test_mark_that_contradicts_the_hidden_column_is_unusable():
    (line,) = import_army_data("Name,Hidden,Notes\nOrcs,no,in ambush").failed_lines
    assert "secret" in line.reason


def test_hiding_a_group_hides_its_hero():
    army_text = "Name,Count,Stats,Joined\nOrcs,5,,\nGrask,1,F4,Orcs"
    result = import_army_data(army_text, choices=ReviewChoices({"Orcs": True}))
    assert list_hidden_names(result) == ["Orcs", "Grask"]


def build_annotated_xlsx():
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in (["Name", "Count"], ["Trolls", 9]):
        workbook.active.append(row)
    workbook.active.sheet_state = "hidden"
    sheet = workbook.active = workbook.create_sheet("Army")
    for row in (["Name", "Count"], ["Orcs", 5], ["Goblins", 20], ["Ogres", 2]):
        sheet.append(row)
    sheet.row_dimensions[3].hidden = True
    sheet["A4"].comment = Comment("posing as pilgrims", "GM")
    workbook.save(buffer)
    return buffer.getvalue()


def build_annotated_ods():
    workbook, buffer = opendocument.OpenDocumentSpreadsheet(), io.BytesIO()
    hidden_style = style.Style(name="hidden", family="table")
    hidden_style.addElement(style.TableProperties(display="false"))
    workbook.automaticstyles.addElement(hidden_style)
    for sheet, rows in (
        (table.Table(name="Old", stylename="hidden"), [("Trolls", 9)]),
        (table.Table(name="Army"), [("Orcs", 5), ("Goblins", 20), ("Ogres", 2)]),
    ):
        for values in (("Name", "Count"), *rows):
            row = table.TableRow(visibility="collapse" if "Goblins" in values else "visible")
            for value in values:
                row.addElement(cell := table.TableCell(valuetype="string"))
                if value == "Ogres":
                    cell.addElement(comment := office.Annotation())
                    comment.addElement(text.P(text="posing as pilgrims"))
                cell.addElement(text.P(text=str(value)))
            sheet.addElement(row)
        workbook.spreadsheet.addElement(sheet)
    workbook.write(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize("build_workbook", [build_annotated_xlsx, build_annotated_ods])
def test_hidden_sheets_and_rows_are_left_out_and_comments_are_notes(build_workbook):
    result = import_army_data(build_workbook())
    assert result.needs_review
    assert get_hidden_by_name(result) == {"Orcs": False, "Ogres": False}
    assert [imported_unit.notes for imported_unit in result.units] == [[], ["posing as pilgrims"]]
    assert [row.number for row in result.hidden_rows] == [3]
    result = import_army_data(build_workbook(), choices=ReviewChoices(included_row_numbers=frozenset([3])))
    assert get_hidden_by_name(result) == {"Orcs": False, "Goblins": True, "Ogres": False}
