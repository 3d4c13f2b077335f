"""Details: the calculation behind each number in a report, limited to what the viewer may see."""

from bot.game.views import LogEntryView
from bot.render.details.aftermath import explain_capture, explain_pursuit, explain_recovery
from bot.render.details.attacks import explain_attack
from bot.render.details.casualties import explain_losses
from bot.render.details.clash import explain_clash
from bot.render.details.powers import explain_offensive_power, explain_support_power
from bot.render.details.rolls import format_terms
from bot.render.formatting import SideColours, escape_markdown, format_bold, format_manual_rolls
from bot.render.report.attacks import format_attack_heading
from bot.render.report.events import format_event, get_event_subject
from bot.render.report.sections import is_opening_event
from rules.model import events as e

_MORALE_EXEMPTION_TEXTS = {
    "led": "a hero leads them. It is owed when the hero falls or leaves",
    "fearless": "sworn to fight to the death",
    "score": "a morale of 12 never checks",
    "no-enemy": "no enemy is left in the fight",
}
_MORALE_CAUSE_LABELS = {
    "third": "a third lost",
    "first-loss": "the first loss",
    "half": "half lost",
    "fumble": "a fumble",
    "led": "put off while a hero led them",
    "owed": "owed from earlier",
    "hero-down": "their hero is down",
    "called": "called by the GM",
}


def format_detail_blocks(entry: LogEntryView, side_colours: SideColours) -> list[str]:
    """Return one paragraph for each event in `entry`."""
    return [
        f"{side_colours.get_emoji(get_event_subject(event).side)} " + "\n".join(filter(None, _explain_event(event)))
        for event in (sorted(entry.events, key=_get_phase_index) if entry.is_round else entry.events)
    ]


def _get_phase_index(event: e.Event) -> int:
    """Return the sort key of `event`: 0 for arrivals and moves, 1 for attacks, 2 for idle units, 3 for the rest."""
    if isinstance(event, e.AttackEvent | e.OffensivePowerEvent | e.SupportPowerEvent | e.SelfLossEvent):
        return 1
    return 0 if is_opening_event(event) else 2 if isinstance(event, e.IdleEvent | e.OrderFailedEvent) else 3


def _explain_event(event: e.Event) -> list[str | None]:
    match event:
        case e.AttackEvent():
            return [format_attack_heading(event), *explain_attack(event)]
        case e.OffensivePowerEvent():
            return [format_attack_heading(event), *explain_offensive_power(event)]
        case e.SupportPowerEvent():
            return [format_event(event), *explain_support_power(event)]
        case e.GmDamageEvent():
            damage_text = f"The GM deals {event.dice}" + (
                f", which comes to {event.damage}" if event.dice != str(event.damage) else ""
            )
            return [
                format_attack_heading(event),
                event.dice and f"{damage_text}.",
                *explain_losses(event.losses, event.damage),
            ]
        case e.ClashEvent():
            return [
                f"{format_bold(event.unit.name)} and {format_bold(event.target.name)} clash.",
                *explain_clash(event),
            ]
        case e.MoraleCheckEvent():
            return [format_event(event), *_explain_morale_check(event)]
        case e.MoraleExemptionEvent():
            return [f"{format_bold(event.unit.name)}: no morale check, as {_MORALE_EXEMPTION_TEXTS[event.reason]}."]
        case e.PursuitEvent():
            return [format_event(event), *explain_pursuit(event)]
        case e.CaptureEvent():
            return [format_event(event), *explain_capture(event)]
        case e.RecoveryEvent():
            return [format_event(event), *explain_recovery(event)]
        case e.NoteEvent():
            return [f"{format_bold(event.unit.name)}, a note for the GM: {escape_markdown(event.note)}"]
        case e.UnusedRollsEvent():
            return [format_unused_rolls(event)]
        case _:
            return [format_event(event)]


def format_unused_rolls(event: e.UnusedRollsEvent) -> str:
    return (
        f"{format_bold(event.unit.name)} had no use for entered dice, which have lapsed: "
        f"{format_manual_rolls(event.unused_rolls)}."
    )


def _explain_morale_check(event: e.MoraleCheckEvent) -> list[str | None]:
    lines: list[str | None] = []
    if event.causes:
        remaining_text = (
            f" ({event.strength[0]:,} of {event.strength[1]:,}{' hp' if event.unit.is_lone else ''} left)"
            if event.strength
            else ""
        )
        lines.append(
            f"Why: {'; '.join(_MORALE_CAUSE_LABELS[cause] for cause in dict.fromkeys(event.causes))}{remaining_text}."
        )
    if event.score is not None:
        total = event.score + sum(amount for _, amount in event.modifiers or ())
        calculation = f" ({event.score}{format_terms(event.modifiers)})" if event.modifiers else ""
        calculation += ", lowered by an ability," if event.is_score_capped else ""
        lines.append(
            f"Holds on 2d6 of **{total}**{calculation} or less." if event.rolls else "A morale of 2 routs unrolled."
        )
    if any(roll.result in ("resolute", "unmoved") for roll in event.rolls):
        lines.append("A natural 2 earns one more roll, which is not a check: passing it means a fight to the death.")
    return lines
