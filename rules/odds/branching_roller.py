"""A roller that runs many identical trials as one. It depends on dice only, not on the combat rules.

While trials are in the same state, one run represents them all. At each roll they are distributed at random among the
distinct outcomes. The run continues with one branch, and the others are queued and later replayed to that roll.
"""

from collections.abc import Hashable, Iterator
from functools import lru_cache

import numpy as np

from rules.dice.bulk_sampling import ProbabilityArray, compute_distribution
from rules.dice.notation import Dice
from rules.dice.rollers import RandomStream, Roller, RollOutcomes, RollOwner, RollPurpose


@lru_cache(maxsize=4096)
def _group_by_outcome(dice: Dice, outcomes: RollOutcomes) -> tuple[list[int], ProbabilityArray]:
    """Return one representative total for each distinct outcome of `dice`, and each outcome's probability."""
    totals: dict[Hashable, int] = {}
    probabilities: dict[Hashable, float] = {}
    for total, probability in zip(*(array.tolist() for array in compute_distribution(dice)), strict=True):
        totals.setdefault(outcomes[total], total)
        probabilities[outcomes[total]] = probabilities.get(outcomes[total], 0) + probability
    return list(totals.values()), np.minimum([*probabilities.values()], 1.0)


class BranchingRoller(Roller):
    def __init__(self, seed: int | None) -> None:
        super().__init__(seed)
        self.trial_count = 1  # the number of trials that the current run represents
        self._replay_stack: list[int] = []  # in reverse order
        self._path: list[int] = []
        self._pending_branches: list[tuple[list[int], int]] = []

    def iter_branches(self, trial_count: int) -> Iterator[None]:
        """Yield once per branch of `trial_count` trials. The caller must restore the starting state on each iteration.

        At the end of an iteration, `self.trial_count` is the number of trials that took that branch.
        """
        self._pending_branches = [([], trial_count)]
        while self._pending_branches:
            self._path, self.trial_count = self._pending_branches.pop()
            self._replay_stack = self._path[::-1]
            yield
        self.trial_count = 1

    def roll(self, unit: RollOwner, purpose: RollPurpose, dice: Dice, outcomes: RollOutcomes | None = None) -> int:
        if self._replay_stack:
            return self._replay_stack.pop()
        if self.trial_count > 1:
            if outcomes:
                return self._branch_on_roll(dice, outcomes)
            self._detach_single_trial()
        return dice.roll(self._random)

    def get_stream(self, unit: RollOwner, purpose: RollPurpose) -> RandomStream:
        if self.trial_count > 1:
            self._detach_single_trial()
        return self._stream

    def _branch_on_roll(self, dice: Dice, outcomes: RollOutcomes) -> int:
        """Distribute the current trials among the `outcomes` of `dice`. Return the continuing branch's total."""
        totals, probabilities = _group_by_outcome(dice, outcomes)
        branch_sizes = self._stream.bulk.multinomial(self.trial_count, probabilities).tolist()
        for index, branch_size in enumerate(branch_sizes):
            if branch_size:
                self._pending_branches.append(([*self._path, totals[index]], branch_size))
        self._path, self.trial_count = self._pending_branches.pop()
        return self._path[-1]

    def _detach_single_trial(self) -> None:
        """Continue with one trial and queue the others, for a draw that has too many outcomes to branch on."""
        self._pending_branches.append((self._path, self.trial_count - 1))
        self.trial_count = 1
