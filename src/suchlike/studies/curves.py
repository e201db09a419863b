"""A study's curves in their three forms: a CSV file, a plot and a table for the terminal."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from suchlike.learn.discriminant import Floats
from suchlike.studies.report import Cell, Line, Table, draw_lines, drawing, spread, write_table
from suchlike.text import printable


class Curve(NamedTuple):
    """`values` has shape (splits, len(x)). The last key names the line, the rest its panel."""

    keys: tuple[str, ...]
    values: Floats


@dataclass(frozen=True)
class Curves:
    """`keys` are the names of each curve's keys, and `measure` is what the values are."""

    title: str
    keys: tuple[str, ...]
    x_name: str
    x: Sequence[float]
    measure: str
    curves: Sequence[Curve]
    panels_a_row: int = 3
    note: str = ""

    def write(self, out: Path, name: str) -> Table:
        """Write NAME.csv, with one row a point, and NAME.png. Returns one row a curve."""
        rows: list[list[Cell]] = [
            [*curve.keys, x, *spread(column), len(column)]
            for curve in self.curves
            for x, column in zip(self.x, curve.values.T, strict=True)
        ]
        columns = [*self.keys, self.x_name, self.measure, "sd", "splits"]
        write_table(out / f"{name}.csv", Table(self.title, columns, rows))
        self._plot(out / f"{name}.png")
        rows = [
            [
                *curve.keys,
                *("{:5.1f} ±{:4.1f}".format(*spread(column)) for column in curve.values.T),
            ]
            for curve in self.curves
        ]
        heading = f"{self.title}: {self.measure} (%) by {self.x_name}"
        return Table(heading, [*self.keys, *(f"{x:5g}" for x in self.x)], rows, note=self.note)

    def _plot(self, path: Path) -> None:
        # A logarithmic axis has no place for 0, so then the points are spaced evenly.
        logarithmic = min(self.x) > 0
        places = self.x if logarithmic else range(len(self.x))
        panels: dict[tuple[str, ...], list[Line]] = {}
        for curve in self.curves:
            panels.setdefault(curve.keys[:-1], []).append(
                Line(curve.keys[-1], places, curve.values)
            )
        across = min(len(panels), self.panels_a_row)
        down = -(-len(panels) // across)
        with drawing(path, max(8.5, 4.2 * across + 2), 3.4 * down + 1, self.note) as figure:
            figure.suptitle(printable(self.title))
            grid = figure.subplots(down, across, sharey=True, squeeze=False).ravel()
            legends = []
            for axes, (keys, lines) in zip(grid, panels.items(), strict=False):
                handles = draw_lines(axes, lines, self.x_name, f"{self.measure} (%)", logarithmic)
                axes.set_xticks(places, [f"{x:g}" for x in self.x])
                axes.set_title(printable(", ".join(keys)))
                legends.append((handles, [printable(line.label) for line in lines]))
            for axes in grid[len(panels) :]:
                axes.remove()
            low, high = grid[0].get_ylim()
            grid[0].set_ylim(max(low, 0), min(high, 100.5))
            fullest = max(legends, key=lambda legend: len(legend[0]))
            figure.legend(*fullest, title=self.keys[-1], loc="outside right center")
