"""What a study file can say about its rain gauges."""

from suite.precip.undercatch.study import Undercatch
from suite.settings import Settings, UserPath
from suite.tables.day_end import DayEnd


class GaugeSource(Settings):
    """A table of daily mm with a column per station, and a table of the stations' positions."""

    precipitation: UserPath
    stations: UserPath
    day_ends: DayEnd | None = None
    undercatch: Undercatch | None = None
