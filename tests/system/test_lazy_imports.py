"""Tests that each kind of process loads only the libraries that it uses, which keeps it small and quick to start."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("modules", "unused_libraries"),
    [
        ("bot.cli.main", "asyncio discord numpy pydantic rich"),
        ("bot.app", "PIL charset_normalizer python_calamine rapidfuzz yaml"),
        ("bot.services.forecasts, bot.services.import_jobs", "aiosqlite discord pydantic"),
        ("bot.services.rounds, bot.services.battle_log", "aiosqlite discord numpy pydantic_settings"),
    ],
    ids=["cli", "bot", "forecast and import jobs", "round and log jobs"],
)
def test_import_does_not_load_unused_libraries(modules, unused_libraries):
    script = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not set(loaded.split()) & set(unused_libraries.split())
