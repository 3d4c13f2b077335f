"""Benchmarks rounds, forecasts and parsers, and compares the win rates under each method."""

import json
import os
import subprocess
from contextlib import suppress
from itertools import count

from rules.armies.army_file.loader import parse_army_file
from rules.army_import import import_army
from rules.combat.context import CombatContext
from rules.combat.round import fight_round, resolve_round
from rules.dice.rollers import Roller
from rules.errors import UserError
from rules.model.house_rules import METHOD_DESCRIPTIONS
from rules.odds.forecast import forecast
from rules.parsing.stat_block.parser import parse_stat_block
from rules.parsing.stat_block.tokenizer import tokenize_stat_block
from tests.bench.timing import format_ms, measure_seconds, print_table
from tests.rules.test_army_files import build_xlsx
from tests.rules.test_bestiary_battles import forecast_without_and_with_lord
from tests.support.battle_factory import build_battle

TRIAL_COUNT = 10_000


def measure_d20_baseline(trial_count, figure_count):
    """Return the seconds that `d20` takes for `trial_count` battles, and for one round of `figure_count` per side."""
    uv_run = [os.environ.get("UV", "uv"), "run", "--isolated", "--no-project", "--python", "3.14", "--with", "d20"]
    command = [*uv_run, "python", "-m", "tests.bench.d20_baseline", str(trial_count), str(figure_count)]
    return json.loads(subprocess.check_output(command))


def time_round(*units, **rules):
    battle, seeds = build_battle(*units, **rules), count()

    def copy_battle():
        copy = battle.copy()
        copy.seed = str(next(seeds))
        return (copy,)

    return measure_seconds(fight_round, 101, copy_battle)


def time_equal_sides_round(figure_count, **rules):
    return time_round(("Veterans", "A", figure_count), ("Bandits", "B", figure_count), **rules)


def time_ghoul_round(figure_count, method="every-blow"):
    return time_round(("Ghouls", "A", figure_count), ("Hobgoblins", "B", figure_count), method=method)


def time_per_attack(units_per_side):
    """Return the seconds per resolved attack when trials run one at a time, without merging."""
    battle = build_battle(
        *((f"{name} {index}", name, 20) for name in ("Veterans", "Bandits") for index in range(units_per_side))
    )

    def run_trials(record_events):
        roller, attack_count = Roller(1), 0
        for _ in range(3_000 // units_per_side):
            context = CombatContext(battle.copy(), roller, record_events=record_events)
            while not context.battle.is_decided:
                resolve_round(context)
            attack_count += sum(event.kind == "attack" for event in context.events)
        return attack_count

    copy_seconds = measure_seconds(lambda: [battle.copy() for _ in range(3_000 // units_per_side)])
    return (measure_seconds(lambda: run_trials(False)) - copy_seconds) / run_trials(True)


def measure_forecast_rate(units, method, trial_count):
    """Return the trials per second of a forecast of `units` under `method`."""
    return trial_count / measure_seconds(lambda: forecast(build_battle(*units, method=method), trial_count), 1)


def benchmark_engine():
    duel = build_battle(("Veterans", "A", 20), ("Bandits", "B", 20))
    d20_seconds, d20_round_seconds = measure_d20_baseline(TRIAL_COUNT, 10_000)
    forecast_seconds = measure_seconds(lambda: forecast(duel, TRIAL_COUNT))
    large_forecast_seconds = measure_seconds(lambda: forecast(duel, 10 * TRIAL_COUNT)) / 10
    round_seconds = time_equal_sides_round(10_000, method="every-blow")
    thousand_seconds, million_seconds = (
        time_equal_sides_round(1_000, method="every-blow"),
        time_equal_sides_round(1_000_000, method="every-blow"),
    )
    few_ghouls_seconds, many_ghouls_seconds = time_ghoul_round(1_000), time_ghoul_round(1_000_000)
    one_unit_seconds, ten_units_seconds = time_per_attack(1), time_per_attack(10)
    print_table(
        ["Work", "Shieldwall", "Beside", "Ratio", "Target"],
        [
            [
                "Odds, 20 v 20, `attack-roll`, 10,000 battles",
                f"{TRIAL_COUNT / forecast_seconds:,.0f} a second",
                f"`d20`, no morale: {TRIAL_COUNT / d20_seconds:,.0f} a second",
                f"{d20_seconds / forecast_seconds:.1f}x faster",
                "2x; aim 10x",
            ],
            [
                "The same, 100,000 battles",
                f"{TRIAL_COUNT / large_forecast_seconds:,.0f} a second",
                "the same",
                f"{d20_seconds / large_forecast_seconds:.0f}x faster",
                "",
            ],
            [
                "One `every-blow` round, 10,000 a side",
                format_ms(round_seconds),
                f"`d20`: {format_ms(d20_round_seconds)}",
                f"{d20_round_seconds / round_seconds:,.0f}x faster",
                "1,000x",
            ],
            [
                "The same, 1,000,000 a side",
                format_ms(million_seconds),
                f"1,000 a side: {format_ms(thousand_seconds)}",
                f"{million_seconds / thousand_seconds:.1f}x the cost",
                "3x at most",
            ],
            [
                "The same, 1,000,000 ghouls v as many hobgoblins",
                format_ms(many_ghouls_seconds),
                f"1,000 a side: {format_ms(few_ghouls_seconds)}",
                f"{many_ghouls_seconds / few_ghouls_seconds:.1f}x the cost",
                "3x at most",
            ],
            [
                "Odds per attack, ten units a side, unmerged",
                f"{ten_units_seconds * 1e6:.1f} µs",
                f"one a side: {one_unit_seconds * 1e6:.1f} µs",
                f"{ten_units_seconds / one_unit_seconds:.2f}x the cost",
                "1.5x at most",
            ],
        ],
    )
    giant = ("Giant", "B", 1, {"ac": "5", "hp": 10_000})
    troll_units = [(f"Trolls {index}", "AB"[index % 2], 1_000_000) for index in range(100)]
    print_table(
        ["One round", *(f"`{method}`" for method in METHOD_DESCRIPTIONS), "`damage: rolled`"],
        [
            [
                name,
                *(format_ms(time_round(*units, method=method)) for method in METHOD_DESCRIPTIONS),
                format_ms(time_round(*units, damage="rolled")),
            ]
            for name, units in {
                "20 v 20": [("Veterans", "A", 20), ("Bandits", "B", 20)],
                "1,000,000 a side": [("Veterans", "A", 10**6), ("Bandits", "B", 10**6)],
                "1,000,000 v one of 10,000 hp": [("Veterans", "A", 10**6), giant],
                "100 units of 1,000,000 trolls": troll_units,
            }.items()
        ],
    )
    mixed_units = [
        (f"{name} {index}", "AB"[index % 2], 17 + index)
        for index, name in enumerate(["Gnolls", "Elves", "Archers", "Dwarves", "Orcs"] * 4)
    ]
    print_table(
        ["Odds, battles a second", *(f"`{method}`" for method in METHOD_DESCRIPTIONS)],
        [
            [
                name,
                *(f"{measure_forecast_rate(units, method, trial_count):,.0f}" for method in METHOD_DESCRIPTIONS),
            ]
            for name, units, trial_count in (
                ("20 v 20", [("Veterans", "A", 20), ("Bandits", "B", 20)], TRIAL_COUNT),
                ("7 ogres v 55 hobgoblins", [("Ogres", "A", 7), ("Hobgoblins", "B", 55)], TRIAL_COUNT),
                ("ten mixed units a side", mixed_units, 500),
            )
        ],
    )


def benchmark_parsers():
    def parse_ignoring_errors(parse, data):
        with suppress(UserError):
            parse(data)

    def parse_uncached(text):
        tokenize_stat_block.cache_clear()
        parse_stat_block(text)

    def import_army_file(data):
        import_army(build_battle(), parse_army_file(data))

    stat_block = "AC 6 [13], HD 2+1 (10hp), Att 2 × claw (1d4), 1 × bite (1d8), THAC0 17 [+2], ML 8"
    json_stat_block = '{"ac": 6, "hd": "2+1", "attacks": ["2 claws (1d4)", "bite (1d8)"], "thac0": 17, "morale": 8}'
    rows = [
        ["name", "side", "count", "ac", "hd", "damage"],
        *([f"U{index}", "A", 20, 6, 2, "1d8"] for index in range(100)),
    ]
    files = {
        "CSV": "\n".join(",".join(map(str, row)) for row in rows).encode(),
        "xlsx": build_xlsx(rows),
        "stat blocks": "\n".join(["A:", *(f"U{index}: {stat_block}" for index in range(100))]).encode(),
    }
    print_table(
        ["Reading", "Time"],
        [
            ["One stat block", format_ms(measure_seconds(lambda: parse_uncached(stat_block)))],
            ["One stat block, as JSON", format_ms(measure_seconds(lambda: parse_uncached(json_stat_block)))],
            *(
                [f"100 units, {file_type}", format_ms(measure_seconds(lambda: import_army_file(data)))]
                for file_type, data in files.items()
            ),
        ],
    )
    fragments = ["(", "1", "1 ", "1d6/", "1d6+", "a or ", "AC ", "*", "**a", "hp 1,", "1-", "a", ", ", "x ", "| ", '"']
    timings = [
        (
            *(
                measure_seconds(
                    lambda: parse_ignoring_errors(parse, build_input(fragment * (size // len(fragment)))), 3
                )
                for size in sizes
            ),
            fragment,
        )
        for fragment in fragments
        for parse, build_input, sizes in (
            (parse_uncached, lambda text: f"AC 5 HD 1 Att {text}", (1_400, 5_600)),
            (parse_uncached, lambda text: f"{text} AC 5 HD 1 hp {text} Dmg 1", (700, 2_800)),
            (import_army_file, lambda text: text.encode(), (240_000, 960_000)),
        )
    ]
    worst = max(timings, key=lambda timing: timing[1] / max(timing[0], 0.001))
    print(
        f"Of {len(timings)} inputs of one piece repeated, "
        f"the slowest takes {format_ms(max(timing[1] for timing in timings))}. "
        f"At four times the length the cost grows {worst[1] / worst[0]:.1f}x at most (`{worst[2]}`)."
    )


MATCHUPS = [
    ("Veterans", 20, "Bandits", 20),
    ("Veterans", 20, "Bandits", 40),
    ("Ogres", 10, "Orcs", 60),
    ("Bandits", 200, "Bandits", 150),
    ("Veterans", 40, "Red Dragon", 1),
    ("Ghouls", 16, "Hobgoblins", 40),
    ("Giant Scorpions", 3, "Ogres", 6),
    ("Carcass Crawlers", 4, "Orcs", 24),
    ("Cockatrices", 4, "Gnolls", 10),
    ("Trolls", 5, "Veterans", 35),
]


def compare_methods():
    rows = []
    for first, first_count, second, second_count in MATCHUPS:
        units = ("A", "1", first_count, {"stats": first}), ("B", "2", second_count, {"stats": second})
        chances = [
            forecast(build_battle(*units, method=method), TRIAL_COUNT, seed=1).wins["1"]
            for method in METHOD_DESCRIPTIONS
        ]
        rows.append([f"{first_count} {first} v {second_count} {second}", *(f"{chance:.0%}" for chance in chances)])
    print_table(["Match-up", *(f"`{method}`" for method in METHOD_DESCRIPTIONS)], rows)
    without_hero, with_hero = zip(
        *(forecast_without_and_with_lord(method, TRIAL_COUNT) for method in METHOD_DESCRIPTIONS), strict=True
    )
    print_table(
        ["100 Heavy Footmen v 100 Orcs", *(f"`{method}`" for method in METHOD_DESCRIPTIONS)],
        [
            ["The footmen win", *(f"{result.wins['1']:.0%}" for result in without_hero)],
            ["With the lord, they win", *(f"{result.wins['1']:.0%}" for result in with_hero)],
            ["The lord goes down", *(f"{result.heroes['Lord']:.0%}" for result in with_hero)],
        ],
    )
