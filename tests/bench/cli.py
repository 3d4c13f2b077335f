"""Benchmarks the `shieldwall` CLI, including start-up time."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from bot.storage.migration_runner import migrate_database
from tests.bench.timing import format_ms, measure_seconds, print_table


def benchmark_cli():
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "large.txt").write_text(
            "".join(f"{'AB'[index % 2]}:\n{1000 + index} Gnolls {index}\n" for index in range(100))
        )
        migrate_database(Path(directory, "shieldwall.db"))
        run = partial(
            subprocess.run,
            cwd=directory,
            check=True,
            capture_output=True,
            env=os.environ | {"SHIELDWALL_DATABASE": "shieldwall.db", "PYTHONDONTWRITEBYTECODE": ""},
        )
        program = str(Path(sys.executable).with_name("shieldwall"))
        commands = [
            "--help",
            "fight skirmish",
            "fight large.txt",
            "odds skirmish --json",
            "odds skirmish",
            "odds large.txt",
            "backup copy.db",
        ]
        print_table(
            ["Command", "Time"],
            [
                ["Python itself", format_ms(measure_seconds(partial(run, [sys.executable, "-c", ""])))],
                *(
                    [
                        f"`shieldwall {command}`",
                        format_ms(measure_seconds(partial(run, [program, *command.split()]), 3)),
                    ]
                    for command in commands
                ),
            ],
        )
