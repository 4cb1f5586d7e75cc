"""The aspect network as SVG and as Graphviz DOT. A `remark` goes into the file itself."""

from itertools import combinations

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from ...kb.findings import AspectEffect, Findings
from .charts import COLOURS, MUTED, render_svg, shorten
from .translation import Translator

MOST_NODES = 16


def to_dot(findings: Findings, remark: str = "") -> str:
    """An arrowhead only where the data tell the direction. Negative links are dashed."""
    lines = ['node [shape=box, style="rounded,filled", fontcolor=white, penwidth=0]']
    lines += [f'label="{remark.replace(chr(34), chr(39))}"'] if remark else []
    lines += [f'"{each.aspect}" [fillcolor="{COLOURS[each.effect]}"]' for each in _nodes(findings)]
    lines += [
        f'"{edge.source}" -> "{edge.target}" [label="{edge.strength:.2f}",'
        f" dir={'forward' if edge.directed else 'none'},"
        f" style={'solid' if edge.sign == 'positive' else 'dashed'}]"
        for edge in findings.edges
    ]
    return "digraph aspects {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def to_svg(findings: Findings, translate: Translator, remark: str = "") -> str:
    """Aspects on a circle, where no label can hide another, sized by how often they come up."""
    effects = {each.aspect: each for each in findings.aspects}
    order = _order_nodes(findings)
    turns = np.pi / 2 - 2 * np.pi * (np.arange(len(order)) + 0.5) / max(1, len(order))
    places = {name: (np.cos(turn), np.sin(turn)) for name, turn in zip(order, turns, strict=True)}
    most = max((each.reviews for each in findings.aspects), default=0) or 1
    sizes = {name: 8 + 18 * (effects[name].reviews / most) ** 0.5 for name in order}

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.set(xlim=(-1.6, 1.6), ylim=(-1.15, 1.15), aspect="equal", title=remark)
        axes.set_axis_off()
        for edge in findings.edges:
            positive = edge.sign == "positive"
            arrow = FancyArrowPatch(
                places[edge.source],
                places[edge.target],
                arrowstyle="-|>" if edge.directed else "-",
                mutation_scale=16,
                shrinkA=sizes[edge.source] / 2 + 2,
                shrinkB=sizes[edge.target] / 2 + 2,
                linewidth=(1.8 if positive else 1.2) * edge.strength**2,
                linestyle="-" if positive else (0, (4, 3)),
                color=MUTED if positive else COLOURS["none"],
            )
            axes.add_patch(arrow)
        for name, (x, y) in places.items():
            axes.plot(x, y, "o", markersize=sizes[name], color=COLOURS[effects[name].effect])
            gap = sizes[name] / 2 + 7
            side = "left" if x > 0.01 else "right" if x < -0.01 else "center"
            offset = {"xytext": (gap * x, gap * y), "textcoords": "offset points"}
            axes.annotate(
                shorten(translate.name(name)), (x, y), **offset, ha=side, va="center", fontsize=10.5
            )
        keys = [
            Line2D(
                [],
                [],
                marker="o",
                ls="",
                color=COLOURS[effect],
                label=translate(f"effect.{effect}"),
            )
            for effect in ("negative", "positive", "none")
        ]
        keys.append(Line2D([], [], color=MUTED, lw=2, label=translate("chart.together")))
        keys.append(
            Line2D([], [], color=COLOURS["none"], lw=1, ls="--", label=translate("chart.apart"))
        )
        figure.legend(handles=keys, loc="outside lower center", ncols=3, columnspacing=1.2)

    return render_svg("network", float(np.clip(3.4 + 0.11 * len(order), 4, 7.5)), draw)


def _nodes(findings: Findings) -> list[AspectEffect]:
    """The network's aspects, which leave out children. Of very many, only those with a link."""
    modelled = {each.aspect for each in findings.tables}
    nodes = [each for each in findings.aspects if each.aspect in modelled or not modelled]
    linked = {end for edge in findings.edges for end in (edge.source, edge.target)}
    return [n for n in nodes if n.aspect in linked] if linked and nodes[MOST_NODES:] else nodes


def _order_nodes(findings: Findings) -> list[str]:
    """An order that keeps links short, and so crossings few: swaps, while any of them helps."""
    names = [each.aspect for each in _nodes(findings)]
    ends = np.array([(names.index(e.source), names.index(e.target)) for e in findings.edges], int)
    weights = np.array([3 if edge.sign == "positive" else 1 for edge in findings.edges])
    seats = np.arange(len(names))

    def length(seats: np.ndarray) -> int:
        gaps = np.abs(np.diff(seats[ends.reshape(-1, 2)]).ravel())
        return int(weights @ np.minimum(gaps, len(names) - gaps))

    best, before = length(seats), None
    while best != before:
        before = best
        for pair in map(list, combinations(range(len(names)), 2)):
            swapped = seats.copy()
            swapped[pair] = seats[pair[::-1]]
            if (total := length(swapped)) < best:
                seats, best = swapped, total
    return [names[index] for index in np.argsort(seats)]
