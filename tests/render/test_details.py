"""Details text for the less obvious calculations."""

import pytest

from bot.game.views import LogEntryView
from bot.render.details import format_detail_blocks
from bot.render.formatting import SideColours
from bot.render.report.sections import format_report_lines
from rules.combat.clash import resolve_clash
from rules.combat.round import fight_round
from rules.dice.rollers import ManualRolls
from rules.fog.battle_view import build_battle_view
from rules.fog.visibility import GM_VIEWER
from tests.support.battle_factory import build_battle, order_unit, set_manual_d20s

BASE_STATS = {"ac": "[13]", "hp": 9, "attack": 0, "damage": "1d6"}


def format_report_and_details(battle, events):
    entry, side_colours = LogEntryView(1, 1, True, events, [], []), SideColours(build_battle_view(battle, GM_VIEWER))
    return "\n".join([*format_report_lines(entry, side_colours), *format_detail_blocks(entry, side_colours)])


@pytest.mark.parametrize(
    ("rules", "counts", "dice", "expected"),
    [
        ({"method": "margin", "lowest_terms": True}, (12, 8), (15, 4), "size +1 (as 3 against 2, the difference)"),
        ({"method": "margin"}, (1, 30), (20, 4), "margin **+0** (a natural 20 is never below 0)"),
        (
            {"method": "margin"},
            (10, 10),
            (15, 4),
            "60 damage, 6 to a figure, on 10 at 9 hp fells **0**, leaving 10 at 3 hp.",
        ),
        (
            {"method": "margin", "criticals": True},
            (5, 5),
            (20, 4),
            "+ 7 margin) × 3/2 (natural 20), rounded down, = **16**",
        ),
        (
            {"method": "multiply", "damage": "exact"},
            (7, 9),
            (None, None),
            "2.8 × 3.5 (exact of 1d6) = 9.8, which counts as **9**",
        ),
        ({"damage": "hits"}, (3, 9), (15, None), "2 × 9 hp ÷ 2 HD = **9**"),
        ({}, (3, 9), (15, None), "The odd 6 stays as a wound, since it felled nobody."),
    ],
)
def test_round_details_show_the_calculation(rules, counts, dice, expected):
    battle = build_battle(("A", "1", counts[0], BASE_STATS), ("B", "2", counts[1], BASE_STATS), **rules)
    battle.units[0].manual_rolls = ManualRolls(*dice)
    assert expected in format_report_and_details(battle, fight_round(battle))


def test_attacks_on_a_destroyed_target_are_reported_as_unused():
    battle = build_battle(
        ("A", "1", 900, BASE_STATS), ("C", "1", 50, BASE_STATS), ("B", "2", 1, BASE_STATS), method="every-blow"
    )
    text = format_report_and_details(battle, fight_round(battle))
    assert "**C → B** Already fallen." in text and "Nobody was left standing for 50 attacks." in text


def test_charge_doubles_only_lance_damage():
    battle = build_battle(
        ("A", "1", 20, BASE_STATS | {"damage": "lance 1d6/1d8/1d8"}), ("B", "2", 99, BASE_STATS), damage="exact"
    )
    order_unit(battle, "A", "charge")
    set_manual_d20s(battle, A=15)
    assert "only that part of the routine doubles) = 213.33, which counts as **213**" in format_report_and_details(
        battle, fight_round(battle)
    )


def test_group_clash_details_show_the_survivor_calculation():
    battle = build_battle(("A", "1", 10, BASE_STATS), ("B", "2", 10, BASE_STATS))
    set_manual_d20s(battle, A=14, B=12)
    assert "It keeps **7** hp. So 10 × 7/9 stand, rounded up." in format_report_and_details(
        battle, resolve_clash(battle, *battle.units)
    )


def test_ranks_and_a_lower_front_are_explained_in_turn():
    battle = build_battle(("A", "1", 1000, BASE_STATS), ("B", "2", 90, BASE_STATS | {"front": 40}), ranks=True)
    text = format_report_and_details(battle, fight_round(battle))
    assert text.count("Ranks:") == 1 and "the other 900, rounded up, can attack: **325**" in text
    assert "only 40 of 325" in text
