"""How long large tables take to read. They are synthetic.

Run ``python benchmarks/reading.py``. To time another release, put its folder on ``PYTHONPATH``.
"""

import tempfile
import timeit
from pathlib import Path

import numpy as np
import pandas as pd

from suite.tables import read_record, read_series


def main() -> None:
    random = np.random.default_rng(0)
    days = pd.date_range("1981-01-01", "2020-12-31", name="date")
    rain = (random.gamma(1, 10, (len(days), 200)) * (random.random((len(days), 200)) < 0.3)).round(1)
    rain[random.random(rain.shape) < 0.03] = np.nan
    gauges = pd.DataFrame(rain, days, [f"G{number}" for number in range(200)])
    times = pd.date_range("2020-01-01", periods=260_000, freq="min", name="time")
    record = pd.DataFrame(random.normal(300, 9, (len(times), 3)).round(3), times, ["bucket", "wind", "air"])
    cases = {
        "200 gauges, 40 years": (gauges.to_csv(), read_series),
        "260,000 times, as 2020-01-31 18:30:00": (record.to_csv(), lambda path: read_record(path, list(record))),
        "260,000 times, as 31/01/2020 18:30": (
            record.to_csv(date_format="%d/%m/%Y %H:%M"),
            lambda path: read_record(path, list(record)),
        ),
    }
    with tempfile.TemporaryDirectory() as folder:
        for label, (text, read) in cases.items():
            (path := Path(folder, "table.csv")).write_text(text, encoding="utf-8")
            seconds = min(timeit.repeat(lambda read=read, path=path: read(path), number=1, repeat=5))
            print(f"{label}: {seconds:.3f} s")


if __name__ == "__main__":
    main()
