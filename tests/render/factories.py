"""Datasets with special characters, and readers of pictures and pages."""

import csv
import re
from xml.etree import ElementTree

import vsframe

SVG = "{http://www.w3.org/2000/svg}"

SPECIAL_STRINGS = [
    "<b>x</b>",
    "[/red]",
    "$a^{$",
    'it\'s "q"',
    "&amp;",
    "\\N\\",
    "<!--",
    "</script>",
    "天气",
]


def make_dataset(names, rows):
    """Each row ends in its label."""
    instances = [dict(zip(names, row[:-1], strict=True)) for row in rows]
    return vsframe.Dataset.from_rows(instances, [row[-1] for row in rows])


def read_svg_lines(picture):
    """The lines of text that a viewer would draw. Ill-formed XML fails here."""
    return ["".join(t.itertext()) for t in ElementTree.fromstring(picture.svg).iter(f"{SVG}text")]


def read_svg_text(picture):
    return " ".join(" ".join(read_svg_lines(picture)).split())


def read_graph(picture):
    """A Graphviz picture's boxes, as texts, and its lines as (upper, lower) texts."""
    boxes, lines = {}, set()
    groups = list(ElementTree.fromstring(picture.svg).iter(f"{SVG}g"))

    def read_points(group):
        numbers = re.findall(r"(-?[\d.]+),(-?[\d.]+)", group.find(f"{SVG}path").get("d"))
        return [complex(float(x), float(y)) for x, y in numbers]

    def find_nearest_box(point):
        def measure_distance(text):
            xs, ys = [p.real for p in boxes[text]], [p.imag for p in boxes[text]]
            inside = sorted([min(xs), point.real, max(xs)]), sorted([min(ys), point.imag, max(ys)])
            return abs(point - complex(inside[0][1], inside[1][1]))

        return min(boxes, key=measure_distance)

    for group in (g for g in groups if g.get("class") == "node"):
        boxes[" ".join(t.text for t in group.iter(f"{SVG}text"))] = read_points(group)
    for group in (g for g in groups if g.get("class") == "edge"):
        ends = sorted([read_points(group)[0], read_points(group)[-1]], key=lambda p: p.imag)
        lines.add(tuple(map(find_nearest_box, ends)))
    return set(boxes), lines


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def read_table_rows(locator):
    """The text of each cell of the tables within a Playwright locator."""
    return [row.locator("th, td").all_text_contents() for row in locator.locator("tbody tr").all()]
