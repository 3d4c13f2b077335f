"""Undo steps are stored without notes."""

import sqlite3
import zlib
from contextlib import closing

from tests.storage.test_user_deletion import UNKNOWN_USER_ID, find_user_references, run_forget


async def test_steps_store_no_notes_and_undo_and_redo_keep_them(harness):
    await harness.start_stalemate()
    await harness.run_command("order", unit="Guards", note="by the pöstern", by=harness.player1)
    await harness.roll_round()
    await harness.roll_round()
    expected_notes = (await harness.load_game()).notes
    for command, expected_round in (("gm undo", 1), ("gm undo", 0), ("gm redo", 1)):
        await harness.run_command(command)
        game = await harness.load_game()
        assert (game.battle.round, game.notes) == (expected_round, expected_notes)
    with closing(sqlite3.connect(harness.database_path)) as connection:
        snapshots = [zlib.decompress(game).decode() for (game,) in connection.execute("SELECT game FROM steps")]
    assert expected_notes and snapshots and not any("pöstern" in snapshot for snapshot in snapshots)


async def test_user_deletion_finds_a_note_that_remains_only_in_the_log(harness, monkeypatch):
    monkeypatch.setattr("bot.game.notes.MAX_STORED_NOTES", 1)
    await harness.start_stalemate()
    await harness.run_command("order", unit="Guards", note="by the postern", by=harness.player1)
    await harness.roll_round()
    await harness.run_command("order", unit="Brutes", note="over the wall", by=harness.player2)
    assert [note.text for note in (await harness.load_game()).notes] == ["over the wall"]
    await harness.bot.close()
    assert find_user_references(harness.database_path, UNKNOWN_USER_ID, "postern")
    assert run_forget(harness.database_path, "--user", harness.player1.id).exit_code == 0
    assert not find_user_references(harness.database_path, harness.player1.id, "postern")
