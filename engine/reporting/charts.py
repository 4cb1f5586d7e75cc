"""The findings as SVG. Text stays text, and the same findings give the same bytes."""

import io
import re
import warnings
from collections.abc import Callable, Sequence

import numpy as np
from matplotlib import style
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from ...kb.findings import AspectEffect, Findings, Trend
from .translation import Translator

INK, MUTED, RULE = "#1f2933", "#616e7c", "#e4e7eb"
# Red and blue, which colour-blind readers can tell apart.
COLOURS = {"negative": "#c2410c", "positive": "#1d6fa5", "none": "#9aa5b1"}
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


def render_svg(
    name: str, height: float, draw: Callable[[Figure], object], width: float = WIDTH
) -> str:
    """A drawing as an <svg> element whose ids clash with no other's on a page."""
    text = io.StringIO()
    with style.context(["default", {**_STYLE, "svg.hashsalt": name}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # the viewer has the fonts
        figure = Figure((width, height), layout="constrained" if width == WIDTH else None)
        draw(figure)
        metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(text, format="svg", metadata=metadata, transparent=True)
    element = f'<svg class="aspectry-{name}"' + text.getvalue().partition("<svg")[2]
    element = re.sub(r"'DejaVu Sans'[^;\"]*", "system-ui, 'Segoe UI', Arial, sans-serif", element)
    return re.sub(r'<g id="[\w.]+"', "<g", element)


def shorten(name: str) -> str:
    return name if len(name) <= 26 else f"{name[:25]}…"


def draw_forest(effects: Sequence[AspectEffect], translate: Translator) -> str:
    """Each aspect's odds ratio, with its interval."""
    rows = sorted((e for e in effects if e.odds_ratio), key=lambda e: -(e.odds_ratio or 0))

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.set_yticks(range(len(rows)), [shorten(translate.name(each.aspect)) for each in rows])
        for y, each in enumerate(rows):
            colour, figures = COLOURS[each.effect], translate("chart.odds_figures", each)
            axes.plot(np.array([each.ci_low, each.ci_high]), [y, y], color=colour, linewidth=2)
            axes.plot(each.odds_ratio or 1, y, "o", color=colour, markersize=7)
            place = axes.get_yaxis_transform()
            axes.text(1.02, y, figures, transform=place, va="center", color=MUTED, fontsize=9)
        ends = np.log([[each.ci_low or 1, each.ci_high or 1] for each in rows])
        reach = float(np.exp(np.clip(np.abs(ends).max() * 1.1, 0.75, 5)))
        axes.axvline(1, color=MUTED, linewidth=1, zorder=1)
        axes.set(xscale="log", xlim=(1 / reach, reach), ylim=(len(rows) - 0.4, -0.6))
        axes.set_xlabel(translate("chart.odds"))
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if reach < 30 else (1,)))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter(lambda value, _: translate.number(value, "plain"))
        axes.set_title(translate("chart.better"), color=COLOURS["positive"])
        axes.set_title(translate("chart.worse"), color=COLOURS["negative"], loc="right")

    return render_svg("forest", 1 + 0.29 * len(rows), draw) if rows else ""


def draw_timeline(findings: Findings, trend: Trend, translate: Translator) -> str:
    """A small chart of a share by period, with a band of 95% (Wilson) intervals."""
    periods, rates, z = findings.periods, np.array(trend.rates), 1.96
    steps, n = [each.step for each in periods], np.array([each.reviews for each in periods])
    centre = (rates * n + z**2 / 2) / (n + z**2)
    margin = z * np.sqrt(rates * (1 - rates) * n + z**2 / 4) / (n + z**2)
    colours = {"rising": COLOURS["negative"], "falling": COLOURS["positive"]}
    colour = colours.get(trend.direction, MUTED)

    def draw(figure: Figure) -> None:
        axes = figure.add_axes((0.17, 0.17, 0.81, 0.77))
        axes.fill_between(steps, centre - margin, centre + margin, color=colour, alpha=0.12, lw=0)
        axes.plot(steps, rates, "o-", color=colour, linewidth=1.6, markersize=2.5)
        ends = periods[0], periods[-1]
        axes.set_xticks([each.step for each in ends], [translate.span([each]) for each in ends])
        for label, side in zip(axes.get_xticklabels(), ("left", "right"), strict=True):
            label.set_horizontalalignment(side)
        axes.set_ylim(0, min(1.02, 1.4 * rates.max() + 0.005))
        axes.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5]))
        axes.yaxis.set_major_formatter(lambda y, _: translate.number(y * 100, "plain") + "%")
        axes.tick_params(axis="y", labelsize=9, labelcolor=MUTED)
        axes.grid(True, axis="y")

    return render_svg(f"timeline-{findings.trends.index(trend)}", 1.35, draw, width=2.5)
