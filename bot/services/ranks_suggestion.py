"""Suggests the house rule `ranks`, once in a battle, when it gains a large unit."""

from collections.abc import Set

from bot.game.state import Game
from rules.combat.ranks import FRONT_RANK_SIZE, get_oversized_unit_ids

RANKS_SUGGESTION = (
    "💡 Units this big often end a battle in one round. With `/battle rules ranks:True`, "
    f"a unit attacks with its first {FRONT_RANK_SIZE} figures and a quarter of the rest."
)


def claim_ranks_suggestion(game: Game, previous_oversized_ids: Set[str] = frozenset()) -> bool:
    """Return whether to suggest `ranks` now, and record that in `game` so that it is not suggested again."""
    if game.has_suggested_ranks or game.battle.rules.ranks:
        return False
    game.has_suggested_ranks = bool(get_oversized_unit_ids(game.battle) - previous_oversized_ids)
    return game.has_suggested_ranks
