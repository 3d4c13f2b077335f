"""Generates the tables of docs/commands.md. Run `python -m tests.support.doc_tables` to rewrite them."""

import re
from itertools import groupby
from pathlib import Path

from discord import app_commands
from typer.main import get_command

from bot.cli.main import app
from bot.cogs import COGS
from bot.examples import EXAMPLES
from rules.model.house_rules import HOUSE_RULE_SPECS, format_rule_value
from rules.model.unit import CSV_COLUMNS

COMMANDS_PAGE = Path(__file__).parents[2] / "docs" / "commands.md"
_GENERATED_BLOCK = re.compile(r"(<!-- generated: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)
_UNIT_OPTIONS = {name: column.option_description for name, column in CSV_COLUMNS.items() if column.option_description}
# Command name -> (section title, option descriptions), for the commands whose options have a table of their own.
_SHARED_OPTIONS = {
    "unit add": ("unit options", _UNIT_OPTIONS),
    "unit edit": ("unit options", _UNIT_OPTIONS),
    "battle rules": ("house rules", {name: rule.description for name, rule in HOUSE_RULE_SPECS.items()}),
}


def list_slash_commands():
    return [
        command
        for cog in (cog_class() for cog_class in COGS)
        for command in (cog.app_command.walk_commands() if cog.app_command else cog.walk_app_commands())
        if isinstance(command, app_commands.Command)
    ]


def regenerate_tables(page_text):
    """Return `page_text` with the content of each `<!-- generated: NAME -->` block rebuilt from the code."""
    formatters = {
        "commands": _format_command_tables,
        "unit-options": _format_unit_option_table,
        "house-rules": _format_house_rule_table,
        "examples": _format_example_table,
        "terminal": _format_terminal_table,
    }
    return _GENERATED_BLOCK.sub(lambda block: f"{block[1]}\n{formatters[block[2]]()}\n\n{block[3]}", page_text)


def _format_table(header, rows):
    return "\n".join(
        f"| {' | '.join(cell.replace('|', r'\|') for cell in row)} |" for row in (header, ["---"] * len(header), *rows)
    )


def _format_command_tables():
    sections = []
    for group, commands in groupby(list_slash_commands(), key=lambda command: command.parent):
        title = f"`/{group.name}`" if group else "Other commands"
        rows = [row for command in commands for row in _list_command_rows(command)]
        sections.append(f"### {title}\n\n{_format_table(['Command or option', 'Meaning'], rows)}")
    return "\n\n".join(sections)


def _list_command_rows(command):
    section, shared_options = _SHARED_OPTIONS.get(command.qualified_name, ("", {}))
    link = f". Its options include the [{section}](#{section.replace(' ', '-')})" if section else ""
    return [
        [f"**`/{command.qualified_name}`**", command.description + link],
        *(
            [f"`{option.name}{'' if option.required else '?'}`", option.description + _format_choices(option)]
            for option in command.parameters
            if shared_options.get(option.name) != option.description
        ),
    ]


def _format_choices(option):
    """Return the option's choices in parentheses, or "" if it has none or the house rule table lists them."""
    if not option.choices or option.name in HOUSE_RULE_SPECS:
        return ""
    return f" ({', '.join(f'`{choice.value}`' for choice in option.choices)})"


def _format_unit_option_table():
    commands = [command for command in list_slash_commands() if command.qualified_name in ("unit add", "unit edit")]
    rows = []
    for name, description in _UNIT_OPTIONS.items():
        accepting_commands = [command.qualified_name for command in commands if command.get_parameter(name)]
        restriction = f" (`/{accepting_commands[0]}` only)" if len(accepting_commands) == 1 else ""
        rows.append([f"`{name}`", description + restriction])
    return _format_table(["Option", "Meaning"], rows)


def _format_house_rule_table():
    rows = []
    for name, rule in HOUSE_RULE_SPECS.items():
        default = format_rule_value(rule.default)
        choices = ("off", "on") if isinstance(rule.default, bool) else rule.choices or (default, "or more")
        values = ", ".join(f"**{choice}**" if choice == default else choice for choice in choices)
        rows.append([f"`{name}`", values, rule.description])
    return _format_table(["Rule", "Values", "Effect"], rows)


def _format_example_table():
    rows = [[name, ", ".join(example.build_battle(name).sides), example.summary] for name, example in EXAMPLES.items()]
    return _format_table(["Name", "Sides", "Battle"], rows)


def _format_terminal_table():
    rows = []
    for name, command in get_command(app).commands.items():
        parameters = [
            (parameter.secondary_opts or parameter.opts)[0]
            if parameter.param_type_name == "option"
            else parameter.name.upper()
            for parameter in command.params
        ]
        rows.append([f"`{' '.join(['shieldwall', name, *parameters])}`", command.help])
    return _format_table(["Command", "Meaning"], rows)


if __name__ == "__main__":
    COMMANDS_PAGE.write_text(
        regenerate_tables(COMMANDS_PAGE.read_text(encoding="utf-8")), encoding="utf-8", newline="\n"
    )
