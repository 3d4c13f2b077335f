"""A side's win probability as a non-decreasing function of a figure count, fitted to simulation samples."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter

from rules.odds.forecast import MAX_USEFUL_MARGIN, compute_margin_of_error


@dataclass(frozen=True, slots=True)
class BalanceSample:
    """The simulation results for one figure count."""

    count: int
    trial_count: int
    win_count: int
    draw_count: int

    @property
    def decided_count(self) -> int:
        return self.trial_count - self.draw_count

    @property
    def win_probability(self) -> float:
        """The win rate excluding draws, so that at 0.5 the side wins as often as it loses."""
        return self.win_count / (self.decided_count or 1)

    @property
    def margin_of_error(self) -> float:
        return compute_margin_of_error(self.win_probability, self.decided_count or self.trial_count)

    @property
    def is_imprecise(self) -> bool:
        return self.margin_of_error > MAX_USEFUL_MARGIN

    @property
    def is_stalemate(self) -> bool:
        return 2 * self.draw_count > self.trial_count


def fit_win_curve(samples: Iterable[BalanceSample]) -> dict[int, float]:
    """Map each sampled count, in ascending order, to its fitted win probability. Samples of only draws are omitted.

    This is isotonic regression, by pooling adjacent violators. It assumes no shape, because the probability has steps
    under `multiply` and plateaus behind a front.
    """
    blocks: list[tuple[list[int], int, int]] = []  # (figure counts, win count, decided count)
    for sample in sorted(samples, key=attrgetter("count")):
        if not sample.decided_count:
            continue
        counts, win_count, decided_count = [sample.count], sample.win_count, sample.decided_count
        while blocks and blocks[-1][1] * decided_count > win_count * blocks[-1][2]:
            previous_counts, previous_win_count, previous_decided_count = blocks.pop()
            counts = previous_counts + counts
            win_count, decided_count = win_count + previous_win_count, decided_count + previous_decided_count
        blocks.append((counts, win_count, decided_count))
    return {count: win_count / decided_count for counts, win_count, decided_count in blocks for count in counts}


def find_crossing(curve: dict[int, float], probability: float) -> tuple[int | None, int | None]:
    """Return the last count of `curve` below `probability` and the first at or above it. Either may be None."""
    return (
        max((count for count, fitted in curve.items() if fitted < probability), default=None),
        min((count for count, fitted in curve.items() if fitted >= probability), default=None),
    )
