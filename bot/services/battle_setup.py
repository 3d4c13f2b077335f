"""Builds the first state of a new battle: empty, or from a saved army, an example or a file."""

from dataclasses import dataclass, field

from bot.game.saved_army import SavedArmy
from bot.services import armies, saved_armies
from bot.services.import_jobs import run_setup_job
from bot.services.request_context import RequestContext
from bot.storage.import_cache import CachedImport
from rules import placement
from rules.battle import Battle
from rules.model.house_rules import HouseRules
from rules.parsing.stats import Diagnostic
from rules.scenario.importer import RuleSettings, ScenarioResult, set_up_battle


@dataclass(frozen=True, slots=True)
class BattleSetup:
    battle: Battle
    name: str = ""
    story: str = ""
    saved_army: SavedArmy | None = None
    is_example: bool = False
    diagnostics: list[Diagnostic] = field(default_factory=list)  # of the whole file
    unit_diagnostics: dict[str, list[Diagnostic]] = field(default_factory=dict)  # by unit id
    needs_review: bool = False  # if so, `battle` has the file's rules and field, and no units


async def build_setup(
    request: RequestContext, seed: str, army_name: str | None, settings: RuleSettings, layout: str | None
) -> BattleSetup:
    """Return a battle from the saved or example army `army_name`, or an empty one. The options override the army's."""
    loaded_army = await saved_armies.load_army_by_name(request, army_name) if army_name else None
    if loaded_army and loaded_army.example:
        scenario = loaded_army.example.scenario
        battle, result = set_up_battle(seed, scenario, settings, layout)
        return BattleSetup(battle, scenario.name, scenario.story, is_example=True, diagnostics=result.diagnostics)
    rules = armies.get_initial_rules(loaded_army) if loaded_army else HouseRules()
    saved_army = loaded_army.army if loaded_army else None
    battle = Battle(seed, rules.apply_settings(**settings))
    if layout:
        placement.set_field(battle, layout)
    elif saved_army:
        battle.field = saved_army.battlefield
    if saved_army:
        armies.deploy_army(battle, saved_army, None)
    return BattleSetup(battle, saved_army=saved_army)


async def build_setup_from_file(
    request: RequestContext, seed: str, file: CachedImport, settings: RuleSettings, layout: str | None
) -> BattleSetup:
    """Return a battle from the parsed scenario or army `file`. The options override a scenario's own."""
    battle, result = await run_setup_job(request, file, seed, settings, layout)
    name, story = (result.name, result.story) if isinstance(result, ScenarioResult) else ("", "")
    if result.needs_review:
        return BattleSetup(Battle(seed, battle.rules, field=battle.field), name, story, needs_review=True)
    unit_diagnostics = {parsed_unit.unit.id: parsed_unit.diagnostics for parsed_unit in result.parsed_units}
    return BattleSetup(battle, name, story, diagnostics=result.diagnostics, unit_diagnostics=unit_diagnostics)
