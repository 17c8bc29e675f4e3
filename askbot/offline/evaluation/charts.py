"""Small line charts as inline SVG.

They hold no style attribute and no script, so they pass a strict content security policy. The page
styles their classes: `templates/report/charts.css` does.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from markupsafe import Markup

WIDTH, HEIGHT = 480, 300
_LEFT, _RIGHT, _TOP, _BOTTOM = 58, WIDTH - 20, 12, HEIGHT - 44
_COLOURS = 8
_LEGEND_ROW, _LEGEND_COLUMNS = 18, 2

Format = Callable[[float], str]
percent: Format = "{:.0%}".format
plain: Format = "{:,g}".format


@dataclass(frozen=True)
class Series:
    name: str
    points: Sequence[tuple[float, float]]
    band: Sequence[tuple[float, float]] = ()  # the low and high ends around each point
    reference: bool = False  # a dashed grey line to compare the others with


def line_chart(
    title: str,
    series: Sequence[Series],
    x_label: str,
    y_label: str,
    x_format: Format = plain,
    y_format: Format = plain,
    y_span: Sequence[float] = (),
) -> Markup:
    """The title is for screen readers; the page captions the chart. All text is escaped.

    The y axis also covers the values in `y_span`, so that two charts can share one scale.
    """
    xs = _ticks([x for line in series for x, _ in line.points])
    heights = [*y_span, *(y for line in series for _, y in line.points)]
    ys = _ticks(heights + [end for line in series for ends in line.band for end in ends])

    def across(x: float) -> float:
        return round(_LEFT + (x - xs[0]) / (xs[-1] - xs[0]) * (_RIGHT - _LEFT), 1)

    def up(y: float) -> float:
        return round(_BOTTOM - (y - ys[0]) / (ys[-1] - ys[0]) * (_BOTTOM - _TOP), 1)

    def path(points: Sequence[tuple[float, float]]) -> str:
        return " ".join(f"{across(x)},{up(y)}" for x, y in points)

    parts = [_tag("title", title)]
    for y in ys:
        parts.append(_tag("line", kind="grid", x1=_LEFT, x2=_RIGHT, y1=up(y), y2=up(y)))
        parts.append(_tag("text", y_format(y), kind="tick end", x=_LEFT - 6, y=up(y) + 4))
    parts += [_tag("text", x_format(x), kind="tick mid", x=across(x), y=_BOTTOM + 16) for x in xs]
    parts.append(_tag("text", x_label, kind="mid", x=(_LEFT + _RIGHT) / 2, y=_BOTTOM + 34))
    turned = f"translate(12 {(_TOP + _BOTTOM) / 2}) rotate(-90)"
    parts.append(_tag("text", y_label, kind="mid", transform=turned))
    for index, line in enumerate(series):
        marks = []
        if line.band:
            ends = list(zip(line.points, line.band, strict=True))
            lows, highs = ([(x, band[side]) for (x, _), band in ends] for side in (0, 1))
            marks.append(_tag("polygon", kind="band", points=path(lows + highs[::-1])))
        marks.append(_tag("polyline", kind="line", points=path(line.points)))
        for x, y in line.points if len(line.points) <= 12 and not line.reference else ():
            tip = _tag("title", f"{line.name}: {x_format(x)}, {y_format(y)}")
            marks.append(_tag("circle", tip, kind="dot", cx=across(x), cy=up(y), r=2.5))
        row, column = divmod(index, _LEGEND_COLUMNS)
        x, y = _LEFT + column * (_RIGHT - _LEFT) / _LEGEND_COLUMNS, HEIGHT + 8 + row * _LEGEND_ROW
        marks.append(_tag("line", kind="line", x1=x, x2=x + 16, y1=y, y2=y))
        marks.append(_tag("text", line.name, x=x + 22, y=y + 4))
        colour = "reference" if line.reference else f"series-{index % _COLOURS}"
        parts.append(_tag("g", Markup().join(marks), kind=colour))
    height = HEIGHT + math.ceil(len(series) / _LEGEND_COLUMNS) * _LEGEND_ROW
    box = f"0 0 {WIDTH} {height}"
    return _tag("svg", Markup().join(parts), kind="chart", viewBox=box, role="img")


def _tag(name: str, content: str = "", kind: str = "", **attributes: object) -> Markup:
    named = ({"class": kind} if kind else {}) | attributes
    spelled = Markup().join(Markup(' {}="{}"').format(*pair) for pair in named.items())
    return Markup("<{0}{1}>{2}</{0}>").format(name, spelled, content)


def _ticks(values: Sequence[float]) -> list[float]:
    """Two to eight round numbers that span the values."""
    low, high = min(values, default=0.0), max(values, default=1.0)
    rough = (high - low or abs(high) or 1) / 6
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough)
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    return [number * step for number in range(first, max(last, first + 1) + 1)]
