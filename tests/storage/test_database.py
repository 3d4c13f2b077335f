"""Transaction atomicity under concurrency and cancellation."""

import asyncio
import sqlite3
import threading

import pytest

from bot.storage.database import Database


@pytest.fixture
async def database(tmp_path):
    database = Database(tmp_path / "battles.db")
    await database.open()
    yield database
    await database.close()


def build_insert_callback(*keys, after_insert=lambda: None):
    def insert_keys(transaction):
        for key in keys:
            transaction.execute("INSERT INTO meta VALUES (?, '')", (key,))
            after_insert()

    return insert_keys


async def read_keys(database):
    return "".join(key for (key,) in await database.fetch_all("SELECT key FROM meta ORDER BY key"))


async def test_failed_transaction_does_not_roll_back_concurrent_ones(database):
    results = await asyncio.gather(
        *(database.run_transaction(build_insert_callback(*key_group)) for key_group in ("ab", "cda", "ef")),
        return_exceptions=True,
    )
    assert isinstance(results[1], sqlite3.IntegrityError) and await read_keys(database) == "abef"


async def test_cancelled_transaction_is_atomic(database):
    half_done, resume = threading.Event(), threading.Event()
    running = asyncio.create_task(
        database.run_transaction(
            build_insert_callback("a", "b", after_insert=lambda: (half_done.set(), resume.wait(30)))
        )
    )
    queued = asyncio.create_task(database.run_transaction(build_insert_callback("c", "d")))
    await asyncio.to_thread(half_done.wait, 30)
    assert await read_keys(database) == "", "a reader neither waits for it nor sees half of it"
    running.cancel()
    queued.cancel()
    await asyncio.wait([running, queued])
    resume.set()
    await database.run_transaction(build_insert_callback("e"))
    assert await read_keys(database) == "abe"
