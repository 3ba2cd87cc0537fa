"""The flags that `analyse` and `profile` share, and what they become."""

import contextlib
import math
import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import click

from uci_proxy.analysis.analyst import Analyst, Measure
from uci_proxy.analysis.survey import Survey
from uci_proxy.cli.arguments import Flags, announced_engine, assignments, engine_flag, together
from uci_proxy.cli.output import COUNT, json_flag, output_file, staged_progress
from uci_proxy.workers.pool import Pool

_DEEPEST = 99
_WATCHDOG = 600.0
_STAGE = "Analysing"
_PICTURE = output_file(".png", ".svg", ".pdf")


def _slope(text: str) -> float:
    if math.isnan(slope := float(text)) or not 1e-4 <= slope <= 0.1:
        raise ValueError("expected 0.0001 to 0.1 a centipawn, as in 0.005")
    return slope


def survey_flags(depth: int) -> Callable[[Any], Any]:
    option, seconds = click.option, click.FloatRange(0, min_open=True)
    return together(
        engine_flag,
        option("--option", "options", metavar="NAME=VALUE", multiple=True, help="For the engine."),
        option("--depth", type=click.IntRange(1, _DEEPEST), default=depth, help="The last depth."),
        option("--slope", metavar="A", type=_slope, help="Of the value-to-score curve."),
        option("--player", "players", metavar="NAME", multiple=True, help="As the PGN has it."),
        option("--max-games", type=COUNT, help="Read only this many games."),
        option("--plot", metavar="FILE", type=_PICTURE, help="A .png, .svg or .pdf."),
        option("--watchdog", type=seconds, default=_WATCHDOG, help="Seconds of grace a search."),
        option("--concurrency", type=COUNT, default=os.cpu_count(), help="Engines at a time."),
        option("--scheduler", metavar="ADDRESS", default="", help="Analyse on this Dask cluster."),
        json_flag,
    )


@contextlib.contextmanager
def survey_from(flags: Flags) -> Iterator[Survey]:
    if not flags["scheduler"]:
        announced_engine(flags["engine"])
    options = assignments(flags["options"])
    analyst = partial(Analyst, flags["engine"], options, Measure.DEPTH, flags["watchdog"])
    pool = Pool(flags["concurrency"], flags["scheduler"])
    try:
        with staged_progress({_STAGE: "positions"}) as progress:
            yield Survey(analyst, flags["depth"], pool, partial(progress, _STAGE))
    except KeyboardInterrupt:
        raise click.ClickException("interrupted. Repeat the command to go on.") from None
