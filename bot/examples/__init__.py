"""Example battles that can be started by name. Each is a scenario file in this package.

Any user can read a story, so it must not mention a hidden unit or a reserve.
"""

from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files

from bot.game.saved_army import SavedArmy
from rules.battle import Battle
from rules.model.house_rules import HouseRules
from rules.scenario.importer import set_up_battle
from rules.scenario.reader import Scenario, parse_scenario


@dataclass(frozen=True)
class Example:
    name: str

    @cached_property
    def scenario(self) -> Scenario:
        return parse_scenario(files(__name__).joinpath(f"{self.name}.toml").read_text(encoding="utf-8"))

    @property
    def summary(self) -> str:
        """The first line of the story."""
        return self.scenario.story.partition("\n")[0]

    @property
    def label(self) -> str:
        """The text of its autocomplete choice."""
        return f"{self.name}: {self.summary}"

    def build_battle(self, seed: str) -> Battle:
        battle, result = set_up_battle(seed, self.scenario)
        result.raise_for_failed_lines()
        return battle

    def build_saved_army(self) -> SavedArmy:
        battle = self.build_battle(self.name)
        rules = None if battle.rules == HouseRules() else battle.rules
        return SavedArmy(battle.units, rules, battlefield=battle.field, place_controllers=battle.place_controllers)


EXAMPLES = {name: Example(name) for name in ("skirmish", "dragon", "siege", "undead", "crossing", "epic")}
