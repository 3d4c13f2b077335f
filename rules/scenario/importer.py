"""Applies a scenario to a battle: its units always, and its rules and field only if nothing is set up yet."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import asdict, dataclass, fields, replace

from rules.armies.army_file.results import ParsedArmy
from rules.army_import import ImportResult, ReviewChoices, import_usable_units
from rules.battle import Battle
from rules.model import limits, name_matching
from rules.model.house_rules import HouseRuleValue, format_rule_value
from rules.parsing.stats import Diagnostic
from rules.placement import replace_battlefield, set_field
from rules.roster import would_leak_secrets
from rules.scenario.reader import Scenario

type RuleSettings = Mapping[str, HouseRuleValue | None]


@dataclass(slots=True)
class ScenarioResult(ImportResult):
    """The result of an import that set up a whole battle."""

    name: str
    story: str


def set_up_battle(
    seed: str, source: Scenario | ParsedArmy, settings: RuleSettings | None = None, layout: str | None = None
) -> tuple[Battle, ImportResult]:
    """Return a new battle from `source`, and the import's result. `settings` and `layout` override a scenario's own."""
    battle = Battle(seed)
    if isinstance(source, Scenario):
        battle.rules = source.rules
    battle.rules = battle.rules.apply_settings(**settings or {})
    set_field(battle, layout)
    if isinstance(source, ParsedArmy):
        return battle, import_usable_units(battle, source)
    return battle, _set_up_field_and_units(battle, source, None)


def import_source(
    battle: Battle, source: Scenario | ParsedArmy, side: str | None = None, choices: ReviewChoices | None = None
) -> ImportResult:
    """Add the usable units of `source` to `battle`, as `import_usable_units` does.

    With no `side`, an empty battle also takes a scenario's rules and field, where it has set none of its own.
    """
    if isinstance(source, ParsedArmy):
        return import_usable_units(battle, source, side, choices)
    if side or battle.units or battle.round:
        return _add_to_existing_battle(battle, source, side, choices)
    if choices and choices.keeps_rules:
        return _set_up_field_and_units(battle, source, choices)
    previous_rules, battle.rules = asdict(battle.rules), battle.rules.merge_with(source.rules)
    result = _set_up_field_and_units(battle, source, choices)
    for name, file_value in asdict(source.rules).items():
        value = getattr(battle.rules, name)
        if value != previous_rules[name]:
            result.diagnostics.append(Diagnostic("read", f"the rule {name} as {format_rule_value(value)}"))
        elif value != file_value:
            text = f"the scenario's rule {name}, as this battle's stays {format_rule_value(value)}"
            result.diagnostics.append(Diagnostic("ignored", text))
    return result


def _set_up_field_and_units(battle: Battle, scenario: Scenario, choices: ReviewChoices | None) -> ScenarioResult:
    """Fill the empty `battle`. If it has its own field, the units are moved there from the scenario's."""
    own_battlefield, battle.field = battle.field, scenario.battlefield or battle.field
    result = _add_units(battle, scenario, None, choices)
    sides = dict.fromkeys([*battle.sides, *(row.unit_input.get("side", "") for row in scenario.army.rows)])
    battle.set_initial_controllers(
        (place, _resolve_holder(side, battle.sides, sides)) for place, side in scenario.holders.items()
    )
    result.diagnostics += [
        Diagnostic("caution", f"{side} does not hold {place}, as {controller} stands there alone")
        for place, side in battle.initial_controllers
        if (controller := battle.get_place_controller(place)) not in (None, side)
    ]
    if own_battlefield and own_battlefield != battle.field:
        result.diagnostics.append(Diagnostic("ignored", "the scenario's field, as this battle has its own"))
        result.diagnostics += replace_battlefield(battle, own_battlefield)
    values = {field.name: getattr(result, field.name) for field in fields(result)}
    return ScenarioResult(**values, name=scenario.name, story=scenario.story)


def _resolve_holder(query: str, battle_sides: list[str], file_sides: dict[str, None]) -> str:
    """Return the side that `query` names. It may be one of `file_sides` whose units all failed to import."""
    candidates = battle_sides if name_matching.list_matches(query, battle_sides) else filter(None, file_sides)
    return name_matching.resolve_name("side in the scenario", query, candidates)


def _add_to_existing_battle(
    battle: Battle, scenario: Scenario, side: str | None, choices: ReviewChoices | None
) -> ImportResult:
    """Add only the units of `scenario`, without any owner who would gain access to the secrets of an existing side."""
    previous_battle = battle.copy()
    result = _add_units(battle, scenario, side, choices)
    differences = {"rules": scenario.rules != battle.rules, "field": scenario.battlefield not in (None, battle.field)}
    if not side and (ignored := [name for name, differs in differences.items() if differs]):
        text = f"this battle is already set up, so it does not take the scenario's {' or '.join(ignored)}"
        result.diagnostics.append(Diagnostic("caution", text))
    for unit in (parsed_unit.unit for parsed_unit in result.parsed_units):
        if unit.arrival_round:
            unit.arrival_round = min(battle.round + unit.arrival_round, limits.MAX_ROUND_NUMBER)
        if unit.owner and would_leak_secrets(previous_battle, unit.owner, unit.side):
            text = f"{unit.name} comes without its owner, who would see the secrets of {unit.side}"
            result.diagnostics.append(Diagnostic("caution", text))
            unit.owner = unit.player = None
    battle.last_side_by_owner = previous_battle.last_side_by_owner  # drops the owners that were cleared
    battle.update_derived_state()
    return result


def _add_units(battle: Battle, scenario: Scenario, side: str | None, choices: ReviewChoices | None) -> ImportResult:
    """Add the units of `scenario`, reading their armour classes by its `armour` rule if it has one."""
    rules = battle.rules
    if scenario.rules.armour != "auto":
        battle.rules = replace(rules, armour=scenario.rules.armour)
    result = import_usable_units(battle, deepcopy(scenario.army), side, choices)  # an import modifies the rows
    battle.rules = rules
    return result
