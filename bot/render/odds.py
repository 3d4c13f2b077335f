"""Forecast and balance messages. They are shown only to a GM."""

from dataclasses import replace

from bot.message import NEUTRAL_COLOUR, WARNING_COLOUR, Message
from bot.render import charts
from bot.render.battlefield_image.labels import LabelMap
from bot.render.charts import OddsBar
from bot.render.formatting import SideColours, format_bold, format_count, format_percent
from bot.render.pagination import join_paragraphs, render_single_message
from bot.render.roster import format_goal
from rules.fog.battle_view import BattleView, UnitView
from rules.odds.balance import BalanceResult
from rules.odds.forecast import Forecast, Interval
from rules.odds.win_curve import BalanceSample


def format_error_margin(margin: float) -> str:
    return f"±{max(1, round(margin * 100))}"


def format_interval(interval: Interval) -> str:
    return f"{interval.low:,}" if interval.low == interval.high else f"{interval.low:,} to {interval.high:,}"


def format_forecast_lines(
    battle: BattleView, forecast: Forecast, every_blow_forecast: Forecast | None, more_trials_advice: str
) -> list[str]:
    """Return the lines that describe `forecast`, compared with `every_blow_forecast` if that is given.

    An imprecise forecast shows no figures, only a warning with `more_trials_advice`.
    """
    if forecast.is_imprecise:
        return [_format_low_trials_warning(forecast.trials, more_trials_advice)]
    side_colours, lines = SideColours(battle), []
    for side, chance in forecast.wins.items():
        lines.append(
            f"{side_colours.get_emoji(side)} {format_bold(side)} wins **{format_percent(chance)}** "
            f"({format_error_margin(forecast.margins[side])})"
        )
        lines.append(f"Likely to lose {format_interval(forecast.losses[side])} of {forecast.figures[side]:,}")
        if every_blow_forecast and not every_blow_forecast.is_imprecise:
            lines.append(
                f"Under every-blow: {format_percent(every_blow_forecast.wins[side])} "
                f"({format_error_margin(every_blow_forecast.margins[side])})"
            )
        lines.append("")
    lines.append(
        f"Draw: {format_percent(forecast.draw)}. "
        f"Rounds: {forecast.rounds.mean:.1f} on average, likely {format_interval(forecast.rounds)}."
    )
    if every_blow_forecast and every_blow_forecast.is_imprecise:
        lines.append("The odds under every-blow are too rough to use.")
    if goal := format_goal(battle.field):
        lines.append(f"{goal} These chances count that.")
    lines += [f"{format_bold(hero)} goes down: {format_percent(chance)}." for hero, chance in forecast.heroes.items()]
    if every_blow_forecast and _has_different_favourite(forecast, every_blow_forecast):
        lines.append(
            f"\n⚠️ **{forecast.method} reverses this fight**: rolled blow by blow, another side is the favourite."
        )
    trial_counts = " and ".join(
        f"{result.trials:,} under {result.method}" for result in (forecast, every_blow_forecast) if result
    )
    return [
        *lines,
        f"\n*Battles fought: {trial_counts}. {format_assumptions(battle)} Likely means eight in ten.*",
    ]


def format_assumptions(battle: BattleView) -> str:
    """Return the sentence that says how a simulation gives orders."""
    has_owners = any(unit.owner for unit in battle.units.values())
    subject = "units with none, players' too," if has_owners else "units with none"
    return f"Orders stand, {subject} follow default orders, and hidden units join at once."


def _has_different_favourite(forecast: Forecast, other: Forecast) -> bool:
    """Return whether `other` favours a different side from `forecast`, by more than twice its margin of error."""
    if forecast.is_imprecise or other.is_imprecise:
        return False
    favourite, other_favourite = (max(result.wins, key=lambda side: result.wins[side]) for result in (forecast, other))
    return other.wins[other_favourite] - other.wins[favourite] > 2 * other.margins[other_favourite]


def build_odds_bars(battle: BattleView, forecasts: list[Forecast], labels: LabelMap) -> tuple[OddsBar, ...]:
    side_colours = SideColours(battle)
    side_bars = [
        OddsBar(
            labels.get_label(side), side_colours.get_colour(side), tuple(forecast.wins[side] for forecast in forecasts)
        )
        for side in forecasts[0].wins
    ]
    draw_chances = tuple(forecast.draw for forecast in forecasts)
    return (*side_bars, *([OddsBar("A draw", NEUTRAL_COLOUR, draw_chances)] if max(draw_chances) >= 0.005 else []))


def render_odds(battle: BattleView, forecast: Forecast, every_blow_forecast: Forecast | None) -> Message:
    """Render the odds message.

    A forecast with too few trials is omitted from the chart, which shows no margin of error.
    """
    lines = format_forecast_lines(
        battle,
        forecast,
        every_blow_forecast,
        "For more, give the `.toml` from `/army export` to `shieldwall odds --trials`.",
    )
    message = render_single_message("The odds", lines, WARNING_COLOUR if forecast.is_imprecise else NEUTRAL_COLOUR)
    if forecast.is_imprecise or message.attachment:
        return message
    charted_forecasts = [result for result in (forecast, every_blow_forecast) if result and not result.is_imprecise]
    labels = charts.build_side_labels(forecast.wins)
    chart = charts.draw_odds_chart(
        build_odds_bars(battle, charted_forecasts, labels), tuple(result.method for result in charted_forecasts)
    )
    return replace(charts.add_label_key(message, labels), attachment=chart)


def render_balance(battle: BattleView, unit: UnitView, target_percent: int, result: BalanceResult) -> Message:
    """Render `result`. If its best sample is imprecise, show no count and no chance."""
    best, warnings = result.best, []
    if best.is_imprecise:
        advice = "Try counts with `/unit edit` and `/gm odds`."
        warnings.append(_format_low_trials_warning(best.decided_count or best.trial_count, advice))
        lines = []
    elif result.count_range or result.across_jump:
        lines = _format_balanced_count(battle, unit, target_percent, result)
    else:
        lines = _format_unreachable_target(unit, target_percent, result)
    if best.is_stalemate:
        warnings.append("⚠️ **Most of these battles are draws**, which nobody wins.")
    if not result.can_harm_enemy:
        lines.append(f"{format_bold(unit.name)} cannot harm any enemy.")
    colour = WARNING_COLOUR if warnings else SideColours(battle).get_colour(unit.side)
    return render_single_message(f"Balancing for {target_percent}%", join_paragraphs(warnings, lines), colour)


def _format_balanced_count(battle: BattleView, unit: UnitView, target_percent: int, result: BalanceResult) -> list[str]:
    lines = [
        f"**{result.best.count:,}** {format_bold(unit.name)} give {format_bold(unit.side)} "
        f"{_format_sample_chance(result.best)}. There are {unit.count:,} now."
    ]
    if result.count_range and result.count_range[0] < result.count_range[1]:
        low, high = result.count_range
        lines.append(f"Any count from **{low:,} to {high:,}** gives about {target_percent}%.")
    if (other := result.across_jump) and not other.is_imprecise:
        lines += [
            f"With {other.count:,} it is {_format_sample_chance(other)}.",
            f"No count comes closer to {target_percent}%: under {battle.rules.method} the chance jumps between these.",
        ]
    return lines


def _format_unreachable_target(unit: UnitView, target_percent: int, result: BalanceResult) -> list[str]:
    best = result.best
    is_too_weak = best.win_probability < target_percent / 100
    return [
        f"No count will do{f', up to {result.max_count:,}' if is_too_weak else ''}. The nearest is "
        f"{format_count(best.count, 'figure')} in {format_bold(unit.name)}, "
        f"which gives {format_bold(unit.side)} {_format_sample_chance(best)}.",
        "More figures do not help when they cannot harm or reach the enemy, hold, or queue behind a front."
        if is_too_weak
        else "Strengthen the enemy, or balance one of its units.",
    ]


def _format_sample_chance(sample: BalanceSample) -> str:
    win_rate, draw_rate = sample.win_count / sample.trial_count, sample.draw_count / sample.trial_count
    if draw_rate == 1:
        return "nothing but draws"
    text = f"{format_percent(sample.win_probability)} ({format_error_margin(sample.margin_of_error)})"
    if draw_rate < 0.005:
        return text
    loss_rate = (sample.trial_count - sample.win_count - sample.draw_count) / sample.trial_count
    return (
        f"{text} leaving out draws: it wins {format_percent(win_rate)}, "
        f"loses {format_percent(loss_rate)} and draws {format_percent(draw_rate)}"
    )


def _format_low_trials_warning(trial_count: int, advice: str) -> str:
    return f"⚠️ **Too rough to use**: this rests on only {format_count(trial_count, 'battle')}. {advice}"
