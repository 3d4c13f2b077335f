import logging
from itertools import count

import pytest
from hypothesis import settings

from bot.storage import battles
from bot.storage.game_cache import GameCache
from tests.support.bot_harness import open_harness

pytest_plugins = ["tests.support.commander"]
settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def fail_on_logged_errors(request, caplog):
    """Fail a test that logs an error, since the bot catches unexpected exceptions and only logs them."""
    yield
    if not request.node.get_closest_marker("logs_errors"):
        assert not [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]


@pytest.fixture(autouse=True)
def verify_game_cache(monkeypatch):
    """Assert in every test that each cached game equals the result of decoding its serialized state."""
    add_game = GameCache.add_game

    def add_verified_game(cache, state, game):
        assert battles.decode_game(state) == game
        add_game(cache, state, game)

    monkeypatch.setattr(GameCache, "add_game", add_verified_game)


@pytest.fixture
def deterministic_seeds(monkeypatch):
    seeds = count()
    monkeypatch.setattr("bot.services.battle.generate_seed", lambda: f"seed {next(seeds)}")


@pytest.fixture
async def harness(tmp_path, deterministic_seeds):
    async with open_harness(tmp_path / "battles.db") as harness:
        yield harness
