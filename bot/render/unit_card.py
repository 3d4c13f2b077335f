"""Detailed unit descriptions: stats, state, orders and parse diagnostics."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from bot.game.views import GameView
from bot.message import NEUTRAL_COLOUR, WARNING_COLOUR, ComponentAction, ComponentId, Embed, Message
from bot.render import buttons, notes, unit_edit_form
from bot.render.board import format_headlines, get_winner_colour
from bot.render.formatting import (
    SideColours,
    escape_markdown,
    format_bold,
    format_count,
    format_manual_rolls,
    format_signed,
)
from bot.render.order_description import format_order
from bot.render.pagination import join_paragraphs, render_page, render_single_message
from bot.render.parse_diagnostics import (
    format_diagnostic_info,
    format_diagnostic_warnings,
    format_diagnostics,
    needs_review,
)
from bot.render.roster import format_goal, format_unit_line
from bot.render.unit_abilities import format_ability_lines, format_ability_summary
from bot.render.wait_status import format_schedule
from rules.armies.bestiary import Creature
from rules.armies.level_drain import infer_character
from rules.fog.battle_view import BattleView, UnitView
from rules.model.hit_dice import get_xp_value
from rules.model.stats import Stats, format_ac, invert_scale
from rules.parsing.stats import Diagnostic

MAX_LISTED_WOUNDS = 8


def format_stat_lines(stats: Stats, unit: UnitView | None = None, *, has_battlefield: bool = True) -> list[str]:
    uses_left = {power.name: unit.get_remaining_uses(power) for power in stats.powers} if unit else {}
    optional_stats = {"Melee": stats.damage_text, "Missiles": stats.missile, "Front": stats.front}
    return [
        _format_core_stats(stats),
        f"Attack {format_signed(stats.attack)} (THAC0 {invert_scale(stats.attack)}) · saves {stats.saves}",
        *(f"{label}: {escape_markdown(str(value))}" for label, value in optional_stats.items() if value),
        *format_ability_lines(stats, uses_left, has_battlefield=has_battlefield),
        *([f"For the GM to rule on: {escape_markdown(stats.special)}"] if stats.special else []),
    ]


def _format_core_stats(stats: Stats) -> str:
    level = f" · level {stats.level}" if stats.level else ""
    return (
        f"AC {format_ac(stats.ac)} · HD {escape_markdown(str(stats.hd))} · {stats.hp:,} hp · "
        f"morale {stats.morale}{level}"
    )


def format_state_lines(unit: UnitView, battle: BattleView) -> list[str]:
    """Return lines for the wounds, modifiers, order and manual rolls of `unit` that the viewer can see."""
    lines = []
    wounded_rows = [
        row for row in unit.hp_histogram or () if unit.stats and row[0] < unit.stats.hp and not unit.is_lone
    ]
    if len(wounded_rows) > MAX_LISTED_WOUNDS:
        lines.append(f"Wounded: {sum(count for _, count in wounded_rows):,}, with {unit.hp_left:,} hp left in the unit")
    elif wounded_rows:
        lines.append("Wounded: " + ", ".join(f"{count:,} at {hp:,} hp" for hp, count in wounded_rows))
    if unit.modifiers:
        lines.append("Modifiers: " + "; ".join(escape_markdown(str(modifier)) for modifier in unit.modifiers))
    if unit.levels_lost:
        is_for_gm = unit.stats and not infer_character(unit.stats)
        outcome = "for the GM to apply afterwards" if is_for_gm else "to be applied after the battle"
        lines.append(f"Drained of {format_count(unit.levels_lost, 'level')}, {outcome}")
    if unit.burnt:
        lines.append("Burnt: it regenerates no more")
    if unit.fearless:
        lines.append("Fights to the death")
    if unit.is_friendly and unit.is_in_play:
        lines.append(f"{'Ordered' if unit.order.is_new else 'Standing order'}: {format_order(unit, battle)}")
    if unit.manual_rolls:
        lines.append(f"Entered dice: {format_manual_rolls(unit.manual_rolls)}")
    return lines


def format_order_warnings(game: GameView, unit: UnitView) -> list[str]:
    return [f"⚠️ {escape_markdown(game.warnings[unit.id])}"] if unit.id in game.warnings else []


def format_unit_block(unit: UnitView, battle: BattleView) -> list[str]:
    stat_lines = format_stat_lines(unit.stats, unit, has_battlefield=bool(battle.field)) if unit.stats else []
    return [format_unit_line(unit, battle), *stat_lines, *format_state_lines(unit, battle)]


def render_unit_card(
    game: GameView, unit_id: str, title_prefix: str = "", diagnostics: Sequence[Diagnostic] = ()
) -> Message:
    unit, side_colours = game.battle.units[unit_id], SideColours(game.battle)
    unit_lines = format_unit_block(unit, game.battle)
    unit_lines += [
        notes.format_note(note, for_gm=game.battle.is_gm)
        for note in game.notes
        if note.unit.id == unit.id and note.round > game.battle.round
    ]
    if unit.stats is None:
        unit_lines.append(f"*Its stats are hidden from you: fog is set to {game.battle.rules.fog}.*")
    warnings = format_diagnostic_warnings(diagnostics)
    emoji = side_colours.get_emoji(unit.side)
    title = f"{emoji} {title_prefix} {escape_markdown(unit.name)} ({escape_markdown(unit.side)})".replace("  ", " ")
    lines = join_paragraphs(warnings, unit_lines, format_diagnostic_info(diagnostics))
    return render_single_message(title, lines, WARNING_COLOUR if warnings else side_colours.get_colour(unit.side))


def render_parsed_unit(
    game: GameView, unit_id: str, title_prefix: str, diagnostics: list[Diagnostic], *, always_editable: bool
) -> Message:
    """Render a newly parsed unit, with an edit button if `always_editable` is true or `diagnostics` need review."""
    show_edit_button = always_editable or needs_review(diagnostics)
    return replace(
        render_unit_card(game, unit_id, title_prefix, diagnostics),
        buttons=(unit_edit_form.build_edit_button(game, unit_id),) * show_edit_button,
    )


def format_unit_summary(unit: UnitView, battle: BattleView, side_colours: SideColours) -> list[str]:
    assert unit.stats is not None
    weapons = " or ".join(filter(None, (unit.stats.damage_text, str(unit.stats.missile or ""))))
    return [
        f"{side_colours.get_emoji(unit.side)} {format_unit_line(unit, battle)} · {escape_markdown(unit.side)}",
        f"{_format_core_stats(unit.stats)} · {format_signed(unit.stats.attack)} "
        f"{escape_markdown(weapons or 'no attack')}",
        *format_ability_summary(unit.stats, has_battlefield=bool(battle.field)),
    ]


def render_imported_units(
    game: GameView,
    title: str,
    unit_diagnostics: dict[str, list[Diagnostic]],
    general_diagnostics: list[Diagnostic],
    extra_lines: Sequence[str] = (),
) -> Message:
    """Render the warnings, then a summary of each unit. `unit_diagnostics` is keyed by the ids of the added units."""
    battle, side_colours = game.battle, SideColours(game.battle)
    unit_warnings = {
        unit_id: format_diagnostic_warnings(diagnostics, battle.units[unit_id].name)
        for unit_id, diagnostics in unit_diagnostics.items()
    }
    warnings = [*format_diagnostic_warnings(general_diagnostics), *chain(*unit_warnings.values())]
    unit_paragraphs = (
        [*format_unit_summary(battle.units[unit_id], battle, side_colours), *format_diagnostic_info(diagnostics)]
        for unit_id, diagnostics in unit_diagnostics.items()
    )
    review_unit_ids = [unit_id for unit_id, diagnostics in unit_diagnostics.items() if needs_review(diagnostics)]
    message = render_single_message(
        title,
        join_paragraphs(warnings, extra_lines, format_diagnostic_info(general_diagnostics), *unit_paragraphs),
        WARNING_COLOUR if warnings else NEUTRAL_COLOUR,
    )
    return replace(
        message,
        menus=unit_edit_form.build_edit_menus(
            game, sorted(review_unit_ids, key=lambda unit_id: not unit_warnings[unit_id])
        ),
    )


def render_battle_status(game: GameView, page: int) -> Message:
    battle, side_colours = game.battle, SideColours(game.battle)
    blocks = [format_schedule(game)] if game.active_owners or game.period_seconds else []
    if not battle.is_decided and (goal := format_goal(battle.field)):
        blocks.append(goal)
    if game.notes:
        blocks.append(notes.format_notes(notes.paginate_notes(game.notes)[0], for_gm=battle.is_gm))
    for side in battle.sides:
        heading = f"{side_colours.get_emoji(side.name)} {format_bold(side.name)}\n"
        unit_blocks = [
            "\n".join(format_unit_block(unit, battle) + format_order_warnings(game, unit)) for unit in side.units
        ]
        blocks += (
            [heading + unit_blocks[0], *unit_blocks[1:]] if side.units[0].stats else [heading + "\n".join(unit_blocks)]
        )
    # The number 1 asks for a GM's view again, which a playing GM does not get by default.
    page_component_id = ComponentId(
        ComponentAction.SHOW_PAGE, game.id, argument=f"status.{battle.is_gm and not game.is_ended:d}"
    )
    message = render_page(
        f"⚔️ {escape_markdown(game.name)}",
        blocks or ["No units yet."],
        page,
        page_component_id,
        get_winner_colour(battle),
    )
    gm_buttons = (
        (*([buttons.build_notes_button(game)] if game.notes else []), *buttons.build_gm_buttons(game))
        if battle.is_gm
        else ()
    )
    return replace(message, text="\n".join(format_headlines(game)), buttons=message.buttons + gm_buttons)


def render_creature_card(creature: Creature) -> Message:
    lines = [*format_stat_lines(creature.stats), *([f"Move: {creature.move}"] if creature.move else [])]
    lines += [f"Always: {escape_markdown(str(replace(modifier, innate=False)))}" for modifier in creature.modifiers]
    if group_morale := creature.group_morale:
        lines.append(f"Morale {group_morale.morale} in a group of {group_morale.min_figure_count} or more")
    lines.append(f"XP: {get_xp_value(creature.stats.hd):,}")
    lines += format_diagnostics(creature.diagnostics)
    return Message(
        embed=Embed(escape_markdown(creature.name), "\n".join(lines), footer="Open Game Content, under the OGL 1.0a")
    )
