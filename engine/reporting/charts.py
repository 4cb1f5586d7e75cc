"""The findings as SVG. Text stays text, and the same findings give the same bytes."""

import io
import re
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from ...kb.findings import Findings, Impact, Trend
from .wording import Wording

INK, MUTED, RULE = "#1f2933", "#616e7c", "#e4e7eb"
# Red and blue, which colour-blind readers can tell apart.
COLOURS = {"negative": "#c2410c", "positive": "#1d6fa5", "none": "#9aa5b1", "objective": "#cbd2d9"}
WIDTH = 8.6  # inches

_STYLE = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 10,
    "text.color": INK,
    "axes.edgecolor": RULE,
    "axes.labelcolor": MUTED,
    "axes.labelsize": 9,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "grid.color": RULE,
    "xtick.color": RULE,
    "xtick.labelcolor": MUTED,
    "xtick.labelsize": 9,
    "ytick.left": False,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "legend.fontsize": 9,
}


def svg(name: str, height: float, draw: Callable[[Figure], object]) -> str:
    """A drawing as an <svg> element whose ids clash with no other's on a page."""
    text = io.StringIO()
    with style.context(["default", {**_STYLE, "svg.hashsalt": name}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # the viewer has the fonts
        figure = Figure((WIDTH, height), layout="constrained")
        draw(figure)
        metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(text, format="svg", metadata=metadata, transparent=True)
    element = f'<svg class="aspectry-{name}"' + text.getvalue().partition("<svg")[2]
    element = re.sub(r"'DejaVu Sans'[^;\"]*", "system-ui, 'Segoe UI', Arial, sans-serif", element)
    return re.sub(r'<g id="[\w.]+"', "<g", element)


def short(name: str) -> str:
    return name if len(name) <= 26 else f"{name[:25]}…"


def forest(findings: Findings, say: Wording) -> str:
    """Each aspect's odds ratio, with its interval."""
    rows = sorted((e for e in findings.aspects if e.odds_ratio), key=lambda e: -(e.odds_ratio or 0))

    def draw(figure: Figure) -> None:
        axes = _rows(figure.subplots(), [each.aspect for each in rows])
        for y, each in enumerate(rows):
            colour = COLOURS[each.effect]
            axes.plot(np.array([each.ci_low, each.ci_high]), [y, y], color=colour, linewidth=2)
            axes.plot(each.odds_ratio or 1, y, "o", color=colour, markersize=7)
        _figures(axes, [say("chart.odds_figures", each) for each in rows])
        ends = np.log([[each.ci_low or 1, each.ci_high or 1] for each in rows])
        reach = float(np.exp(np.clip(np.abs(ends).max() * 1.1, 0.75, 5)))
        axes.axvline(1, color=MUTED, linewidth=1, zorder=1)
        axes.set(xscale="log", xlim=(1 / reach, reach), xlabel=say("chart.odds"))
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if reach < 30 else (1,)))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter(lambda value, _: say.number(value, "plain"))
        axes.set_title(say("chart.leans_positive"), color=COLOURS["positive"])
        axes.set_title(say("chart.leans_negative"), color=COLOURS["negative"], loc="right")

    return svg("forest", _height(rows), draw) if rows else ""


def bars(findings: Findings, say: Wording) -> str:
    """How often each aspect comes up (equation 3), and the tags of those reviews."""
    rows = sorted((each for each in findings.aspects if each.reviews), key=lambda e: -e.reviews)

    def draw(figure: Figure) -> None:
        often, tags = figure.subplots(1, 2, sharey=True, width_ratios=[2, 3])
        _rows(often, [short(each.aspect) for each in rows]).set_title(say("chart.frequency"))
        shown = often.barh(range(len(rows)), [e.frequency for e in rows], 0.6, color=MUTED)
        often.bar_label(shown, fmt=lambda x: say.number(x, "percent"), padding=4, fontsize=9)
        often.set(xticks=[], xlim=(0, rows[0].frequency * 1.25))
        often.spines["bottom"].set_visible(False)
        left = np.zeros(len(rows))
        for tag in ("negative", "objective", "positive"):
            shares = [getattr(each, f"{tag}_share") for each in rows]
            label = say(f"plural.{tag}")
            tags.barh(range(len(rows)), shares, 0.6, left, color=COLOURS[tag], label=label)
            left += shares
        usual = findings.negative / findings.reviews
        tags.axvline(usual, color=INK, linewidth=1, linestyle=":", label=say("chart.usual", usual))
        _figures(tags, [say("chart.negative", each.negative_share) for each in rows])
        tags.set(xlim=(0, 1), title=say("chart.polarity"))
        tags.xaxis.set_major_formatter(_percent(say))
        figure.legend(loc="outside lower right", ncols=4)

    return svg("bars", _height(rows), draw) if rows else ""


def stakes(findings: Findings, say: Wording) -> str:
    """What a complaint costs beside what praise earns, with their intervals."""
    costs = [e for e in findings.impacts if e.measure == "complaint" and e.change is not None]
    gains = [e for e in findings.impacts if e.measure == "praise" and e.change is not None]
    costs.sort(key=lambda each: -(each.change or 0))
    names = list(dict.fromkeys(each.aspect for each in costs + gains))

    def panel(axes: Axes, impacts: list[Impact], measure: str) -> None:
        labels = dict.fromkeys(names, "")
        for each in impacts:
            y, change = names.index(each.aspect), each.change or 0
            axes.barh(y, change, 0.6, color=COLOURS[each.effect], alpha=0.85)
            if each.change_low is not None:
                axes.plot(np.array([each.change_low, each.change_high]), [y, y], color=INK, lw=1)
            labels[each.aspect] = "+" * (change > 0) + say.number(change, "points")
        _figures(axes, list(labels.values()))
        axes.set(title=say(f"chart.{measure}"), xlabel=say(f"chart.{measure}_axis"))
        axes.grid(True, axis="x")
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5]))
        axes.xaxis.set_major_formatter(lambda value, _: say.number(value * 100, "plain"))

    def draw(figure: Figure) -> None:
        left, right = figure.subplots(1, 2, sharey=True, sharex=True)
        panel(_rows(left, names), costs, "complaint")
        panel(right, gains, "praise")

    return svg("stakes", _height(names), draw) if names else ""


def timelines(findings: Findings, trends: Sequence[Trend], say: Wording) -> str:
    """A small chart for each trend, with a band of 95% (Wilson) intervals."""
    steps = [period.step for period in findings.periods]
    n = np.array([period.reviews for period in findings.periods])
    columns = min(3, len(trends))

    def draw(figure: Figure) -> None:
        grid = figure.subplots(-(-len(trends) // columns), columns, squeeze=False).ravel()
        for axes in grid[len(trends) :]:
            axes.remove()
        for axes, trend in zip(grid, trends, strict=False):
            rates, z = np.array(trend.rates), 1.96
            centre = (rates * n + z**2 / 2) / (n + z**2)
            margin = z * np.sqrt(rates * (1 - rates) * n + z**2 / 4) / (n + z**2)
            colour = MUTED if trend.direction == "none" else COLOURS[tone(trend)]
            axes.fill_between(
                steps, centre - margin, centre + margin, color=colour, alpha=0.12, lw=0
            )
            axes.plot(steps, rates, "o-", color=colour, linewidth=1.8, markersize=3)
            shown = findings.periods[:: -(-len(steps) // (8 if columns == 1 else 3))]
            axes.set_xticks([each.step for each in shown], [say.span([each]) for each in shown])
            top = min(1.02, 1.4 * rates.max() + 0.005)
            axes.set(ylim=(0, top), title=short(trend.aspect or say("chart.negatives")))
            axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5]))
            axes.yaxis.set_major_formatter(_percent(say))
            axes.tick_params(axis="y", labelsize=9, labelcolor=MUTED)
            axes.grid(True, axis="y")

    rows = -(-len(trends) // max(1, columns))
    return svg(f"timelines {trends[0].aspect}", 0.4 + 1.6 * rows, draw) if trends else ""


def tone(trend: Trend) -> str:
    """Whether a change is good news, bad news, or neither in itself."""
    if trend.measure == "mention":
        return "none"
    return (
        "positive" if (trend.direction == "rising") == (trend.measure == "praise") else "negative"
    )


def _height(rows: Sequence[Any]) -> float:
    return 1 + 0.29 * len(rows)


def _rows(axes: Axes, names: Sequence[str]) -> Axes:
    axes.set_yticks(range(len(names)), [short(name) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    return axes


def _figures(axes: Axes, labels: Sequence[str]) -> None:
    """A column of text to the right of the rows."""
    for y, label in enumerate(labels):
        place = axes.get_yaxis_transform()
        axes.text(1.02, y, label, transform=place, va="center", color=MUTED, fontsize=9)


def _percent(say: Wording) -> FuncFormatter:
    return FuncFormatter(lambda value, _: say.number(value * 100, "plain") + "%")
