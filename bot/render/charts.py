"""Chart drawing. It runs in a worker process, and matplotlib is imported only there.

Each chart has an opaque dark background, so it looks the same in both Discord themes, and a font size that is legible
on a phone.
"""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

lazy from matplotlib import rc_context
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from bot.message import Attachment, ChartSeries, Message
from bot.render.battlefield_image.labels import LabelMap, format_label_key
from bot.render.formatting import format_percent

BACKGROUND_COLOUR, TEXT_COLOUR, GRID_COLOUR = "#23252a", "#f2f3f5", "#4a4d55"
_RC_PARAMS: dict[Any, Any] = {
    "font.size": 21,
    "axes.titlesize": 22,
    "figure.constrained_layout.h_pad": 0.15,
    "figure.constrained_layout.w_pad": 0.2,
    "text.parse_math": False,  # dollar signs in a name must not start math text
    "figure.facecolor": BACKGROUND_COLOUR,
    "axes.facecolor": BACKGROUND_COLOUR,
    "axes.edgecolor": GRID_COLOUR,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.labelcolor": TEXT_COLOUR,
    "text.color": TEXT_COLOUR,
    "xtick.color": TEXT_COLOUR,
    "ytick.color": TEXT_COLOUR,
    "grid.color": GRID_COLOUR,
}
_MARKERS = "osD^vPX*"  # distinguish the sides by shape as well as by colour


@dataclass(frozen=True, slots=True)
class OddsBar:
    name: str
    colour: int
    chances: tuple[float, ...]  # one per resolution method


def build_side_labels(sides: Iterable[str]) -> LabelMap:
    """Build chart labels for `sides`. A name that the font cannot draw becomes "Side N"."""
    return LabelMap(sides, lambda index: f"Side {index + 1}")


def add_label_key(message: Message, labels: LabelMap) -> Message:
    """Return `message` with a footer that maps each placeholder in `labels` to its full name."""
    assert message.embed is not None
    return replace(message, embed=replace(message.embed, footer=format_label_key(labels)))


@contextmanager
def _open_axes(height_inches: float, output: io.BytesIO) -> Iterator[Axes]:
    """Yield the axes of a new figure, and write the figure to `output` as a PNG on exit."""
    with rc_context(_RC_PARAMS):
        figure = Figure(figsize=(8, height_inches), dpi=100, layout="constrained")
        yield figure.add_subplot()
        figure.savefig(output, format="png")


def draw_strength_chart(all_series: tuple[ChartSeries, ...]) -> Attachment:
    png, last_round = io.BytesIO(), max(series.points[-1][0] for series in all_series)
    column_count = 2 if max(len(series.name) for series in all_series) <= 14 else 1
    with _open_axes(4.8 + 0.48 * -(-len(all_series) // column_count), png) as axes:
        plotted_lines = []
        for series, marker in zip(all_series, _MARKERS, strict=False):
            rounds, fractions = zip(*series.points, strict=True)
            style = {
                "color": f"#{series.colour:06x}",
                "marker": marker,
                "markevery": last_round // 15 + 1,
                "clip_on": False,
            }
            plotted_lines += axes.plot(rounds, fractions, linewidth=3.5, markersize=10, **style)  # type: ignore[arg-type]
        axes.set(title="Share of each side still fighting", xlabel="After round", xlim=(0, last_round), ylim=(0, 1.02))
        axes.set_xticks(range(0, last_round + 1, last_round // 10 + 1))
        axes.set_yticks([0, 0.25, 0.5, 0.75, 1], ["0", "25%", "50%", "75%", "100%"])
        axes.grid(axis="y")
        # Matplotlib omits labels that start with an underscore, so add a prefix here and set the real text below.
        legend = axes.figure.legend(
            plotted_lines,
            ["x" + series.name for series in all_series],
            fontsize=21 if column_count == 2 else 15,
            loc="outside lower left",
            ncols=column_count,
            frameon=False,
        )
        for text, series in zip(legend.get_texts(), all_series, strict=True):
            text.set_text(series.name)
    return Attachment("strength.png", png.getvalue())


def draw_odds_chart(bars: tuple[OddsBar, ...], methods: tuple[str, ...]) -> Attachment:
    png, pitch = io.BytesIO(), len(methods) + 1.2
    with _open_axes(1.1 + 0.48 * pitch * len(bars), png) as axes:
        for index, bar in enumerate(bars):
            axes.text(0, index * pitch, bar.name, weight="bold", va="center", clip_on=True)
            for row, (method, chance) in enumerate(zip(methods, bar.chances, strict=True), 1):
                y = index * pitch + row
                axes.barh(y, 1, height=0.78, color=GRID_COLOUR, alpha=0.4)
                axes.barh(y, chance, height=0.78, color=f"#{bar.colour:06x}", alpha=1 if row == 1 else 0.55)
                axes.text(1.02, y, f"{format_percent(chance)} {method}", va="center")
        axes.set(title="Chance of winning", xlim=(0, 1.65), ylim=(len(bars) * pitch - 0.6, -0.6))
        axes.set_axis_off()
    return Attachment("odds.png", png.getvalue())
