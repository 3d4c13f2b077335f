"""The `shieldwall` program. Imports are lazy, so each command, and each worker process, loads only what it uses."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated
lazy from importlib import metadata

import typer

lazy from bot.cli import battle_loader, fight, odds
lazy from bot.cli.demo import run_demo
lazy from bot.cli.forget import delete_stored_data
lazy from bot.cli.run import run_bot
lazy from bot.settings import Settings
lazy from bot.storage import maintenance
lazy from rules.errors import UserError
lazy from rules.model.house_rules import HOUSE_RULE_SPECS, format_rule_value

app = typer.Typer(
    help="Old-school mass combat, for Discord and the terminal.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they can print local variables, including the token
)

ArmyFileArgument = Annotated[
    Path,
    typer.Argument(
        metavar="FILE", help="A scenario, an army file with sides, or an example: skirmish, dragon, siege or undead."
    ),
]
MethodOption = Annotated[str | None, typer.Option(help="attack-roll (the default), multiply, margin or every-blow.")]
LayoutOption = Annotated[
    str | None, typer.Option(help="Ground: open, pass, bridge, siege, or rows like 'Camp / Road, Hill'.")
]
SeedOption = Annotated[int | None, typer.Option(min=0, help="The same seed gives the same result.")]
RulesOption = Annotated[
    list[str] | None, typer.Option("--rule", metavar="NAME=VALUE", help="A house rule. `shieldwall rules` lists them.")
]


@contextmanager
def _exit_on_user_error() -> Iterator[None]:
    """Catch a `UserError`, print its message to stderr without a traceback, and exit with status 1."""
    try:
        yield
    except UserError as error:
        typer.echo(str(error), err=True)
        raise typer.Exit(1) from None


def _print_version(is_requested: bool) -> None:
    if is_requested:
        typer.echo(f"Shieldwall {metadata.version('shieldwall')}")
        raise typer.Exit


@app.callback()
def _declare_global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Only declares the options that come before a command."""


@app.command(name="demo")
def start_demo(
    browser: Annotated[bool, typer.Option(help="Open the page, rather than only print its address.")] = True,
    empty: Annotated[bool, typer.Option("--empty", help="Start with no battle in the channel.")] = False,
) -> None:
    """Try the real bot in a simulated Discord in your browser. No token needed."""
    with _exit_on_user_error():
        run_demo(open_browser=browser, start_empty=empty)


@app.command(name="run")
def start_bot() -> None:
    """Connect to Discord. Needs DISCORD_TOKEN, in the environment or in .env."""
    with _exit_on_user_error():
        run_bot()


@app.command(name="fight")
def fight_battle(
    file: ArmyFileArgument,
    method: MethodOption = None,
    seed: SeedOption = None,
    rule: RulesOption = None,
    field: LayoutOption = None,
    details: Annotated[bool, typer.Option("--details", help="Show the arithmetic of every round.")] = False,
    pursue: Annotated[bool, typer.Option("--pursue", help="Let the victor run down routed enemies.")] = False,
    recover: Annotated[bool, typer.Option("--recover", help="Let each fallen figure save against death.")] = False,
    commander: Annotated[
        list[str] | None, typer.Option(metavar="SIDE", help="Let the commander play this side. Repeat it for another.")
    ] = None,
) -> None:
    """Fight out a scenario or an army file, round by round."""
    with _exit_on_user_error():
        fight.print_battle(
            battle_loader.load_battle(file, method, rule or [], seed, field),
            details=details,
            pursuit=pursue,
            recovery=recover,
            commanded_sides=commander or (),
        )


@app.command(name="odds")
def print_odds(
    file: ArmyFileArgument,
    method: MethodOption = None,
    seed: SeedOption = None,
    rule: RulesOption = None,
    field: LayoutOption = None,
    trials: Annotated[int | None, typer.Option(min=1, max=10**9, help="Run exactly this many.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")] = False,
) -> None:
    """Each side's chances in a scenario or an army file."""
    with _exit_on_user_error():
        odds.print_forecast(
            battle_loader.load_battle(file, method, rule or [], seed, field), trials, seed, as_json=as_json
        )


@app.command(name="rules")
def list_house_rules() -> None:
    """List the house rules that --rule takes."""
    for name, rule in HOUSE_RULE_SPECS.items():
        values = "on, off" if isinstance(rule.default, bool) else ", ".join(rule.choices) or "a number"
        typer.echo(f"{name}={format_rule_value(rule.default)}  ({values})\n    {rule.description}.")


@app.command(name="backup")
def back_up_database(file: Path) -> None:
    """Copy the database to FILE. Safe while the bot runs."""
    with _exit_on_user_error():
        maintenance.back_up_database(Settings().database_path, file)
    typer.echo(f"Backed up to {file}.")


@app.command(name="restore")
def restore_database(file: Path) -> None:
    """Replace the database with a backup. Stop the bot first."""
    with _exit_on_user_error():
        previous_database_path = maintenance.restore_database(Settings().database_path, file)
    typer.echo(
        f"Restored from {file}."
        + (f" What it replaced is kept as {previous_database_path}." if previous_database_path else "")
    )
    typer.echo("When the bot starts it will pause each running clock, and tell that battle's GMs.")


@app.command(name="forget")
def delete_data(
    server_id: Annotated[int | None, typer.Argument(min=1, max=2**63 - 1, help="A Discord server's id.")] = None,
    user: Annotated[
        int | None,
        typer.Option(min=10**16, max=2**63 - 1, metavar="USER_ID", help="A Discord user's id. Stop the bot first."),
    ] = None,
) -> None:
    """Delete a server's battles and saved armies, or every trace of a user, for good."""
    with _exit_on_user_error():
        typer.echo(delete_stored_data(server_id, user))
