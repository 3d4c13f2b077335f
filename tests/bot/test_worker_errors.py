"""Exceptions that cross the boundary between a worker process and the bot."""

import os
import pickle
import pkgutil
from importlib import import_module

import pytest

import bot
import rules
from bot.storage.codecs import CorruptRecordError
from bot.storage.history import decode_entry
from bot.workers.process import WorkerProcess
from rules.errors import UserError


class TwoArgumentError(Exception):
    """Pickles, but cannot be unpickled, like many libraries' exceptions."""

    def __init__(self, first, second):
        super().__init__(f"{first} and {second}")


def raise_two_argument_error():
    raise TwoArgumentError("first", "second")


def list_subclasses(parent):
    return [parent, *(descendant for child in parent.__subclasses__() for descendant in list_subclasses(child))]


def test_every_user_error_keeps_its_class_message_and_attributes_when_pickled():
    for package in (bot, rules):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)
    error_classes = list_subclasses(UserError)
    assert CorruptRecordError in error_classes
    for error_class in error_classes:
        error = error_class.__new__(error_class, "The message")
        error.detail = 7
        unpickled = pickle.loads(pickle.dumps(error))
        assert (type(unpickled), str(unpickled), unpickled.detail) == (error_class, "The message", 7)


async def test_worker_process_is_reused_after_any_exception():
    process = WorkerProcess()
    try:
        pid = await process.run_job(os.getpid)
        with pytest.raises(CorruptRecordError, match="damaged"):
            await process.run_job(decode_entry, b"not zlib")
        with pytest.raises(RuntimeError, match="TwoArgumentError") as raised:
            await process.run_job(raise_two_argument_error)
        assert "first and second" in str(raised.value.__cause__)
        assert await process.run_job(os.getpid) == pid
    finally:
        process.close()
