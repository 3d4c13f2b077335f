"""A cure or blessing that its target no longer needs keeps its use."""

import pytest

from bot.game.state import LogEntry
from bot.storage.codecs import LOG_ENTRY_CODEC
from rules.combat.round import fight_round
from rules.model.events import SupportPowerEvent
from tests.support.battle_factory import DUMMY_STATS, build_battle, order_unit


@pytest.mark.parametrize(("power", "result"), [("cure light wounds", "healed"), ("bless", "blessed")])
def test_second_caster_keeps_a_power_that_the_first_made_unnecessary(power, result):
    cleric = {"stats": "Cleric 4", "powers": power}
    battle = build_battle(
        ("Anna", "A", 1, cleric),
        ("Bert", "A", 1, cleric),
        ("Kay", "A", 1, {"stats": "Fighter 7", "hp": 40, "hp_left": 39}),
        ("Posts", "B", 50, DUMMY_STATS),
    )
    for name in ("Anna", "Bert"):
        order_unit(battle, name, target="Kay", power=power)
    events = fight_round(battle)
    assert [event.result for event in events if isinstance(event, SupportPowerEvent)] == [result, "unneeded"]
    assert [unit.power_use_counts for unit in battle.units[:2]] == [((power, 1),), ()]
    entry = LogEntry(1, 1, True, "stats", events)
    assert LOG_ENTRY_CODEC.decode(LOG_ENTRY_CODEC.encode(entry)).events == events
