"""The cap on morale modifiers under `morale:bx`."""

import pytest

from bot.render.details.rolls import format_terms
from rules.model.unit import Modifier
from tests.support.battle_factory import DUMMY_STATS, build_battle, list_unit_events, run_scripted_round


def roll_check(morale_rule, amounts, total):
    """Return the event of one check, with a 2d6 of `total`, by a unit of morale 7 with modifiers of `amounts`."""
    battle = build_battle(("A", "1", 9, DUMMY_STATS | {"morale": 7}), ("B", "2", 9, DUMMY_STATS), morale=morale_rule)
    unit = battle.find_unit("A")
    unit.modifiers = tuple(Modifier(f"reason {index}", morale=amount) for index, amount in enumerate(amounts))
    unit.pending_morale_checks = 1
    [event] = list_unit_events(run_scripted_round(battle, morale=total), "A", "morale")
    return event


@pytest.mark.parametrize(
    ("morale_rule", "amounts", "expected_score"),
    [("bx", (2, 2), 9), ("bx", (-3,), 5), ("bx", (4, -3), 8), ("thirds", (2, 2), 11), ("thirds", (-3,), 4)],
)
def test_sum_of_modifiers_is_capped_only_under_bx(morale_rule, amounts, expected_score):
    event = roll_check(morale_rule, amounts, expected_score)
    assert not event.routed and roll_check(morale_rule, amounts, expected_score + 1).routed
    assert event.score + sum(amount for _, amount in event.modifiers) == expected_score
    assert ("limit of ±2" in format_terms(event.modifiers)) == (expected_score != 7 + sum(amounts))
