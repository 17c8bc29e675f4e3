from xml.etree import ElementTree

import pytest

from askbot.offline.evaluation.charts import Series, line_chart


def drawn(*series):
    return ElementTree.fromstring(line_chart("a < b", series, "x", "y"))


def test_points_land_in_proportion_inside_their_band():
    chart = drawn(Series("one", [(0, 0), (5, 5), (10, 20)], band=[(0, 1), (4, 6), (15, 20)]))
    (x0, y0), (x1, y1), (x2, y2) = (
        map(float, point.split(",")) for point in chart.find("g/polyline").get("points").split()
    )
    assert (x1 - x0) / (x2 - x0) == pytest.approx(0.5, abs=0.01)
    assert (y0 - y1) / (y0 - y2) == pytest.approx(0.25, abs=0.01)
    assert len(chart.find("g/polygon").get("points").split()) == 6


@pytest.mark.parametrize("points", [[], [(0, 0)], [(3, 7), (3, 7)]])
def test_names_stay_text_and_flat_data_still_draws(points):
    chart = drawn(Series('"><script>', points))
    assert chart.find("g/text").text == '"><script>'
    assert not [node for node in chart.iter() if node.tag == "script" or "style" in node.attrib]
