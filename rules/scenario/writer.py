"""Writes a GM's view of a battle as a scenario file, in which the next round is round 1."""

from dataclasses import asdict, replace

lazy import tomli_w

from rules.armies.csv_export import EXPORTED_COLUMNS, build_row
from rules.fog.battle_view import BattleView, UnitView
from rules.model.house_rules import HOUSE_RULE_SPECS
from rules.parsing.battlefield_layout import format_layout


def export_scenario(battle: BattleView, name: str, story: str = "") -> bytes:
    """Return the scenario file of `battle`, which must be a GM's view: any other lacks the stats of some units."""
    assert battle.is_gm
    rules = replace(battle.rules, approach=max(0, battle.rules.approach - battle.round))
    document = {
        "name": name,
        "story": story,
        "rules": {key: value for key, value in asdict(rules).items() if value != HOUSE_RULE_SPECS[key].default},
        "field": _build_field_table(battle),
        "units": [_build_unit_table(unit, battle) for unit in battle.units.values()],
    }
    return tomli_w.dumps({key: value for key, value in document.items() if value}, multiline_strings=True).encode()


def _build_field_table(battle: BattleView) -> dict[str, object]:
    """Return the layout and holders, with the goal unless its round has passed."""
    if not (battlefield := battle.field):
        return {}
    table: dict[str, object] = {"layout": format_layout(battlefield)}
    if battlefield.goal_round and battlefield.goal_round > battle.round:
        table |= {"goal": battlefield.goal, "by": battlefield.goal_round - battle.round}
    sides = {unit.side for unit in battle.units.values()}
    holders = {place: side for place, side in battle.place_controllers.items() if side in sides}
    return table | ({"holders": holders} if holders else {})


def _build_unit_table(unit: UnitView, battle: BattleView) -> dict[str, object]:
    """Return the CSV cells of `unit`, without those that the others imply, so that its count can be edited alone."""
    row = build_row(unit, battle) | {"hp_left": None}
    if unit.count == unit.starting_count:
        row["starting"] = None
        if not (row["wounds"] or row["marks"]):
            row["marks"] = None
    if unit.arrival_round:
        row["arrives"] = max(1, unit.arrival_round - battle.round)
    return {key: _convert_cell(row[key]) for key in EXPORTED_COLUMNS if row.get(key) not in (None, "")}


def _convert_cell(cell: object) -> int | str:
    """Return `cell` as an integer if that has the same text, and otherwise as a string."""
    text = str(cell)
    return int(text) if text.isdecimal() and len(text) < 16 and str(int(text)) == text else text
