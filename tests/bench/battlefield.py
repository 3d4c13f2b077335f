"""Benchmarks rounds and forecasts on a battlefield, and compares the win rates of tactics."""

from functools import partial

from rules.combat.round import fight_round
from rules.odds.forecast import forecast
from tests.bench.timing import format_ms, measure_seconds, print_table
from tests.rules.test_tactics_win_rates import (
    build_cavalry_battle,
    build_mirror_battle,
    build_screen_battle,
    build_wall_assault,
)
from tests.support.battlefield_factory import (
    ARCHER_STATS,
    FOOTMAN_STATS,
    HORSEMAN_STATS,
    PIKEMAN_STATS,
    build_field_battle,
)

GRID_LAYOUT = " / ".join(", ".join(f"{row}{column}" for column in range(1, 6)) for row in "ABCDE")
TRIAL_COUNT = 300


def build_grid_battle(unit_count, **goal):
    """Return a battle of `unit_count` units on the first and last rows, with each archer unit behind a pike unit."""
    army = []
    for number in range(unit_count):
        side, rank = "AE"[number % 2], number // 2
        placement = {"behind": f"U{number - 2}"} if rank % 4 == 1 else {"place": f"{side}{rank % 5 + 1}"}
        army.append(
            (f"U{number}", side, 30, (PIKEMAN_STATS, ARCHER_STATS, FOOTMAN_STATS, HORSEMAN_STATS)[rank % 4] | placement)
        )
    return build_field_battle(GRID_LAYOUT, *army, **goal)


def time_slowest_round(battle):
    times = []
    while not battle.is_decided and battle.round < 6:
        times.append(measure_seconds(fight_round, 5, lambda: (battle.copy(),)))
        fight_round(battle)
    return max(times)


def benchmark_battlefield():
    print_table(
        ["Slowest of six rounds, 5 x 5 field", "No goal", "All making for one place"],
        [
            [
                f"{unit_count} units",
                *(
                    format_ms(time_slowest_round(build_grid_battle(unit_count, **goal)))
                    for goal in ({}, {"goal": "C3", "by": 9})
                ),
            ]
            for unit_count in (10, 20, 100)
        ],
    )
    battles = {
        "Walls, 2 units": build_wall_assault(100, "attack-roll"),
        "Archers behind pikes, no field, 4 units": build_screen_battle(None, "attack-roll"),
        "Round a flank, 4 units": build_cavalry_battle("attack-roll", from_flank=True),
        "`bridge`, 6 units": build_mirror_battle("bridge"),
    }
    rows = []
    for name, battle in battles.items():
        seconds = measure_seconds(lambda battle=battle: forecast(battle, TRIAL_COUNT, seed=1), 3)
        rows.append([name, f"{TRIAL_COUNT / seconds:,.0f}"])
    print_table(["Odds", "Battles a second"], rows)


def compare_tactics():
    battles = {
        "Archers behind pikes v the same side by side, no field": partial(build_screen_battle, None),
        "The same with stronger bows, meeting on a field": partial(build_screen_battle, "North / Middle / South"),
        "Foot and horse v pikes and archers, the horse at the pikes": partial(build_cavalry_battle, from_flank=False),
        "The same, the horse round the flank": partial(build_cavalry_battle, from_flank=True),
        **{f"40 on walls v {count}": partial(build_wall_assault, count) for count in (80, 120, 160)},
    }
    methods = ("attack-roll", "every-blow")
    rows = [
        [name, *(f"{forecast(build_battle(method), 2_000, seed=1).wins['Red']:.0%}" for method in methods)]
        for name, build_battle in battles.items()
    ]
    print_table(["Battle", *(f"`{method}`" for method in methods)], rows)
