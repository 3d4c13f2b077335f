"""The baseline for the `engine` section: minimal battles with `d20`, a dice library that is common in Discord bots.

`d20` does not import on Python 3.15, so `engine` runs this module in a subprocess on 3.14. The arguments are a trial
count and a figure count. The output is a JSON list: the seconds for the trials, and the seconds for one round.
"""

import json
import sys

import d20

from tests.bench.timing import measure_seconds


def compute_hits(figure_count, margin):
    return 0 if margin <= -10 else figure_count if margin >= 10 else round(figure_count / 3) * (1 + (margin >= 0))


def simulate_battles(trial_count):
    """Simulate `trial_count` battles of 20 veterans against 20 bandits: one roll per side per round, and no morale."""
    for _ in range(trial_count):
        veterans = bandits = 20
        while veterans > 1 and bandits > 1:
            veteran_hits = compute_hits(veterans, d20.roll("1d20").total - 13)
            bandit_hits = compute_hits(bandits, d20.roll("1d20").total - 17)
            veterans, bandits = veterans - bandit_hits * 3 // 4, bandits - veteran_hits


def simulate_round(figure_count):
    """Roll every attack and its damage for one round with `figure_count` figures per side."""
    for target_number, damage in ((13, "1d8"), (17, "1d6")):
        sum(d20.roll(damage).total >= 4 for _ in range(figure_count) if d20.roll("1d20").total >= target_number)


if __name__ == "__main__":
    trial_count, figure_count = map(int, sys.argv[1:])
    battles_seconds = measure_seconds(lambda: simulate_battles(trial_count), 3)
    round_seconds = measure_seconds(lambda: simulate_round(figure_count), 3)
    print(json.dumps([battles_seconds, round_seconds]))
