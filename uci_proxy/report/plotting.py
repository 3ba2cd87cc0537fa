"""One look for every chart, whether it goes into a file or a page."""

import contextlib
import io
import math
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from uci_proxy.book.storage.partial import partial_file

BLUE, ORANGE, GREEN, PINK, SKY, RED = (
    *("#0072b2", "#d98a00", "#009e73"),
    *("#cc79a7", "#56b4e9", "#d55e00"),
)
"""Okabe and Ito's colours, which differ without colour vision too; so do the markers."""
GREY = "#8a8a8a"
SERIES = [
    {"color": color, "marker": marker}
    for color, marker in zip((BLUE, ORANGE, GREEN, PINK, SKY, RED), "os^DvP", strict=True)
]
INK = "#010203"
"""Stands for the page's own text colour, which follows light and dark."""
_HALF_A_LINE = 18
_LEGEND_POINTS = 24
_INCHES = (4.6, 3.0)
_STYLE: dict[Any, Any] = {
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], INK),
    **dict.fromkeys(["axes.spines.top", "axes.spines.right", "legend.frameon"], False),
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "grid.color": GREY,
    "grid.alpha": 0.2,
    "lines.markersize": 4,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "uci-proxy",
}
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
_one_at_a_time = threading.Lock()


class Chart(NamedTuple):
    title: str
    draw: Callable[[Axes], None]


@contextlib.contextmanager
def _figure(columns: int, rows: int) -> Iterator[Figure]:
    with _one_at_a_time, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield Figure((columns * _INCHES[0], rows * _INCHES[1]), layout="constrained")


def save_charts(charts: Sequence[Chart], out: Path, columns: int) -> None:
    """In the format that the name's ending says."""
    rows, kind = math.ceil(len(charts) / columns), out.suffix[1:].lower()
    with _figure(columns, rows) as figure, partial_file(out) as partial:
        for number, chart in enumerate(charts, 1):
            axes = figure.add_subplot(rows, columns, number)
            axes.set_title(chart.title, loc="left", fontsize="small", pad=_LEGEND_POINTS)
            chart.draw(axes)
        metadata = _NO_METADATA if kind == "svg" else None
        figure.savefig(partial, format=kind, dpi=min(130, 10_000 // rows), metadata=metadata)
        partial.replace(out)


def chart_svg(chart: Chart) -> str:
    """Without its title, and in the colours of the page around it."""
    text = io.StringIO()
    with _figure(1, 1) as figure:
        chart.draw(figure.add_subplot())
        figure.savefig(text, format="svg", transparent=True, metadata=_NO_METADATA)
    svg = text.getvalue()
    return svg[svg.index("<svg") :].replace(INK, "currentColor").replace(BLUE, "var(--blue)")


def legend(axes: Axes, handles: Sequence[Any], labels: Sequence[str]) -> None:
    """Above the chart, where it hides nothing."""
    columns = 1 if max(len(label.encode()) for label in labels) > _HALF_A_LINE else 2
    axes.legend(handles, labels, ncols=columns, loc=(0, 1.01), columnspacing=1)


def say_why_empty(axes: Axes, reason: str) -> None:
    axes.set_axis_off()
    axes.text(0.5, 0.5, reason.replace(": ", ":\n").replace(", w", ",\nw"), ha="center", wrap=True)
