"""The house rule `ranks`, which limits how many figures of a large unit attack."""

from rules.battle import Battle

FRONT_RANK_SIZE = 100
REAR_RANK_DIVISOR = 4  # one figure in this many attacks, beyond `FRONT_RANK_SIZE`
SUGGESTION_THRESHOLD = 500  # `ranks` is suggested for a unit with more figures than this


def count_ranked_attackers(figure_count: int) -> int:
    """Return how many of `figure_count` figures attack under `ranks`."""
    return min(figure_count, FRONT_RANK_SIZE + -(-(figure_count - FRONT_RANK_SIZE) // REAR_RANK_DIVISOR))


def get_oversized_unit_ids(battle: Battle) -> set[str]:
    """Return the ids of the units that are large enough to suggest `ranks`."""
    return {unit.id for unit in battle.units if unit.count > SUGGESTION_THRESHOLD}
