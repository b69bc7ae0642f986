"""Time and size of the report of a finished run, which is left as it is.

python -m benchmarks.report RUN_FOLDER
"""

import argparse
import tempfile
import time
from pathlib import Path

from suite.report import write_report


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    with tempfile.TemporaryDirectory() as scratch:
        wall, cpu = time.perf_counter(), time.process_time()
        write_report(folder, Path(scratch))
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        figures, size = len(list(Path(scratch).glob("figures/*.png"))), Path(scratch, "report.html").stat().st_size
    print(f"{figures} figures in {wall:.1f} s ({cpu:.1f} CPU seconds). The page has {size / 1e6:.1f} MB.")


if __name__ == "__main__":
    main()
