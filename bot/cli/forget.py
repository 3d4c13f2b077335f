"""`shieldwall forget`: deletes a server's or a user's data."""

from pathlib import Path

from bot.game.state import Game
from bot.game.views import build_game_view
from bot.message import Message
from bot.render.battlefield_image.builder import attach_image
from bot.render.board import render_board
from bot.render.formatting import format_count
from bot.settings import Settings, StartupError
from bot.storage import maintenance
from rules.fog.visibility import PUBLIC_VIEWER


def delete_stored_data(server_id: int | None, user_id: int | None) -> str:
    """Delete the data of either `server_id` or `user_id`, and return a summary to print. Exactly one must be given."""
    database_path = Settings().database_path
    if server_id and not user_id:
        battle_count, army_count = maintenance.delete_guild(database_path, server_id)
        lines = [f"Deleted from that server: battles {battle_count}, saved armies {army_count}."]
    elif user_id and not server_id:
        lines = _delete_user_data(database_path, user_id)
    else:
        raise StartupError("Give either a server's id, or --user and a user's id.")
    if copy_paths := maintenance.list_database_copies(database_path):
        lines += ["These copies are unchanged. Delete them to finish the job:", *(f"  {path}" for path in copy_paths)]
    return "\n".join([*lines, "Your backups, and messages already posted in Discord, are unchanged."])


def _delete_user_data(database_path: Path, user_id: int) -> list[str]:
    """Delete the data of `user_id`, and return the summary lines."""
    summary = maintenance.delete_user(database_path, user_id, _render_public_board)
    lines = [
        f"Removed that user from {format_count(summary.battle_count, 'battle')}, "
        f"and deleted their saved armies: {summary.army_count}."
    ]
    if summary.battles_without_gm_count:
        lines.append(
            f"Open battles with no GM now: {summary.battles_without_gm_count}. A server's manager can use /gm takeover."
        )
    if summary.corrupt_record_count:
        lines.append(
            f"Damaged records that may still name them: {summary.corrupt_record_count}. "
            "To be rid of those, forget their server."
        )
    return lines


def _render_public_board(game: Game) -> Message:
    public_view = build_game_view(game, PUBLIC_VIEWER)
    return attach_image(render_board(public_view), public_view.battle)
