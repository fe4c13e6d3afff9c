"""The one picture of a learn report."""

from vsframe.errors import Unanswerable
from vsframe.render.figures.hasse import plot_hasse
from vsframe.render.figures.picture import Picture
from vsframe.render.figures.plane import plot_plane
from vsframe.reports.learn import LearnReport
from vsframe.reports.plane import PlaneReport


def plot_learn_report(report: LearnReport) -> Picture:
    """Draw the plane of `report` if it has one, and otherwise its diagram."""
    figure = report.plane or report.diagram
    assert figure
    if isinstance(figure, Unanswerable):
        raise figure
    return plot_plane(figure) if isinstance(figure, PlaneReport) else plot_hasse(figure)
