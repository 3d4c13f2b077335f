"""Explains what follows a battle: the pursuit, the recovery of casualties, and each side's XP."""

from collections.abc import Iterator
from itertools import pairwise

from bot.render.formatting import SideColours, escape_markdown, format_bold, format_count
from rules.combat.pursuit import MAX_CATCHING_ROLLS
from rules.fog.battle_view import BattleView, UnitView
from rules.model import events as e
from rules.model.hit_dice import get_xp_value

_SPEED_LABELS: dict[e.PursuitSpeed, str] = {"normal": "not fast", "fast": "fast", "flying": "flying"}
_CATCHABLE_LABELS: dict[e.PursuitSpeed, str] = {  # by the fastest fugitive that a roll catches
    "normal": "one that is not fast",
    "fast": "any but a flier",
    "flying": "any",
}
_POOLING_TEXT = (
    "The rolls that catch only slower fugitives are added up and shared first, and the better rolls among those left."
)


def explain_pursuit(event: e.PursuitEvent) -> list[str | None]:
    lines: list[str | None] = []
    if event.face_counts:
        faces = ", ".join(f"{count:,} rolled {face}" for face, count in enumerate(event.face_counts, 1) if count)
        lines.append(f"One d6 for each of {format_count(sum(event.face_counts), 'figure')}: {faces}.")
    if event.speed:
        chances = "; ".join(_format_catching_rolls(event.speed, event.face_counts))
        lines.append(f"A pursuer that is {_SPEED_LABELS[event.speed]} catches one fugitive at most: {chances}.")
    return lines


def _format_catching_rolls(speed: e.PursuitSpeed, face_counts: tuple[int, ...] | None) -> Iterator[str]:
    """Yield a phrase for each range of faces that catches. The ranges are disjoint, so their counts can be added."""
    fastest_speeds = {max_roll: fugitive_speed for fugitive_speed, max_roll in MAX_CATCHING_ROLLS[speed].items()}
    for start, stop in pairwise([0, *sorted(fastest_speeds)]):
        faces = f"{start + 1} to {stop}" if stop > start + 1 else f"a {stop}"
        count_text = f" (**{sum(face_counts[start:stop]):,}** rolled that)" if face_counts else ""
        yield f"on {faces}, {_CATCHABLE_LABELS[fastest_speeds[stop]]}{count_text}"


def explain_capture(event: e.CaptureEvent) -> list[str | None]:
    shares = [
        f"Its share of {success_count:,} caught, by size: {success_count:,} × {size:,}/{total_size:,}"
        + (", rounded to" if success_count * size % total_size else " =")
        + f" **{caught_count:,}**."
        for success_count, size, total_size, caught_count in event.shares
        if size < total_size or len(event.shares) > 1
    ]
    return [
        event.speed and f"As a fugitive it is {_SPEED_LABELS[event.speed]}.",
        _POOLING_TEXT if len(shares) > 1 else None,
        *shares,
    ]


def explain_recovery(event: e.RecoveryEvent) -> list[str | None]:
    if event.is_revival:
        return ["Its slain rise again unhurt, as they were not burnt and its side holds the field."]
    score_text = f", needing {event.score} on a d20" if event.score else ""
    return [f"Each of the slain saves against death{score_text}. One that passes is alive, with 1 hp."]


def format_experience_blocks(battle: BattleView) -> list[str]:
    """Return a paragraph for each side, with the XP that its defeated figures are worth to every other side."""
    side_colours = SideColours(battle)
    return [
        "\n".join([f"{side_colours.get_emoji(side.name)} XP for defeating {format_bold(side.name)}", *lines])
        for side in battle.sides
        if (lines := [_explain_experience(unit) for unit in side.units if unit.defeated_count])
    ]


def _explain_experience(unit: UnitView) -> str:
    assert unit.defeated_count
    text = f"{escape_markdown(unit.name)}: {unit.defeated_count:,} fallen, routed or captured"
    if not unit.stats:
        return f"{text}."
    xp_value = get_xp_value(unit.stats.hd)
    return f"{text} × {xp_value:,} (HD {escape_markdown(str(unit.stats.hd))}) = **{unit.defeated_count * xp_value:,}**."
