"""`shieldwall odds`: prints a battle's forecast."""

import json
import os
import sys
from dataclasses import asdict

lazy from rich.console import Console
lazy from rich.progress import Progress as Bar

from bot.cli import parallel_forecast
from bot.render.odds import format_forecast_lines
from rules.battle import Battle
from rules.fog.battle_view import build_battle_view
from rules.fog.visibility import GM_VIEWER
from rules.odds.forecast import DEFAULT_TIMEOUT_SECONDS, DEFAULT_TRIAL_COUNT, Forecast, ProgressCallback
lazy from bot.cli.console import create_console, parse_markdown


def print_forecast(battle: Battle, trial_count: int | None, seed: int | None, *, as_json: bool) -> None:
    """Forecast `battle` and print the result.

    If `trial_count` and `seed` are both None, the forecast is time-limited.
    """

    cpu_count = os.process_cpu_count() or 1

    def run_forecast(on_progress: ProgressCallback) -> Forecast:
        # A time limit would make the result machine-dependent, and a seeded result must be reproducible.
        if trial_count or seed is not None:
            return parallel_forecast.forecast_fixed_trials(
                battle, trial_count or DEFAULT_TRIAL_COUNT, seed, cpu_count, on_progress
            )
        return parallel_forecast.forecast_in_parallel_with_timeout(
            battle, DEFAULT_TIMEOUT_SECONDS, cpu_count, on_progress
        )

    if sys.stderr.isatty():
        with Bar(console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task("Fighting", total=trial_count or DEFAULT_TRIAL_COUNT)
            result = run_forecast(lambda completed_count: bar.update(task, completed=completed_count))
    else:
        result = run_forecast(lambda completed_count: None)
    if as_json:
        print(json.dumps(asdict(result) | {"rounds": result.rounds.mean, "rough": result.is_imprecise}, indent=2))
    else:
        create_console().print(
            parse_markdown(
                format_forecast_lines(build_battle_view(battle, GM_VIEWER), result, None, "Ask for more with --trials.")
            )
        )
