"""A stand-in for SWAT2012: one linear store that reads the project's files and prints in SWAT's columns.

`install` makes it a program. It notes each start in ``starts.txt`` beside itself, and misbehaves as ``faults.json``
says for the ALPHA_BF that it finds.
"""

import json
import os
import sys
import time
from datetime import date, timedelta
from pathlib import Path


class Program:
    def __init__(self, folder, faults):
        self.path = as_program(folder / "swat 替身", Path(__file__).read_text("utf-8"))
        (folder / "starts.txt").write_text("")
        self.misbehave(faults)

    def misbehave(self, faults):
        self.path.with_name("faults.json").write_text(json.dumps(faults))

    @property
    def starts(self):
        """The process id, ALPHA_BF and folder of each run so far."""
        return [json.loads(line) for line in self.path.with_name("starts.txt").read_text().split("\n")[:-1]]


def as_program(path, source):
    """Make a program of Python source. Windows starts no script, so there it goes behind distlib's launcher."""
    if os.name == "nt":
        from distlib.scripts import ScriptMaker

        path.with_suffix(".py").write_text(f"#!python -S\n{source}", "utf-8")
        ScriptMaker(str(path.parent), str(path.parent / "launcher")).make(f"{path.name}.py")
        return (path.parent / "launcher" / f"{path.name}.exe").replace(path.with_suffix(".exe"))
    path.write_text(f"#!{sys.executable} -S\n{source}", "utf-8")
    path.chmod(0o700)
    return path


def end_as(signal, windows_status):
    if os.name == "nt":
        os._exit(windows_status - 2**32 if windows_status >= 2**31 else windows_status)
    os.kill(os.getpid(), signal)


def install(folder, faults=None):
    folder.mkdir()
    return Program(folder, faults or {})


def value(file, line):
    return float(Path(file).read_text("latin-1").split("\n")[line - 1].split()[0])


def main():
    home, alpha, curve_number = Path(sys.argv[0]).parent, value("000010001.gw", 5), value("000010001.mgt", 11)
    with (home / "starts.txt").open("a") as starts:
        starts.write(json.dumps([os.getpid(), alpha, str(Path.cwd())]) + "\n")
    faults = json.loads((home / "faults.json").read_text())
    fault = faults.get(f"{alpha:g}", faults.get("always"))
    if fault == "error" or alpha > faults.get("error above", 9):
        sys.exit("Fortran runtime error: End of file")
    if fault == "crash":
        end_as(11, 0xC0000005)
    if fault == "signal 40":
        end_as(40, 40)
    if len((home / "starts.txt").read_text().splitlines()) == faults.get("killed at start"):
        end_as(9, 1)
    if fault == "silent":
        return
    time.sleep(600 if fault == "hang" else 0)

    years, year, first, last = (int(value("file.cio", line)) for line in (8, 9, 10, 11))
    start, end = date(year, 1, 1) + timedelta(first - 1), date(year + years - 1, 1, 1) + timedelta(last - 1)
    days = [(start + timedelta(day)).timetuple() for day in range((end - start).days + 1)]
    rows = {(int(row[:4]), int(row[4:7])): row[7:] for row in Path("pcp1.pcp").read_text().splitlines()[4:]}
    gauges = [int(value(file, 7)) for file in sorted(Path().glob("*.sub"))]
    out = {kind: ["1", "    SWAT stand-in VER 2023/Rev 1", *[""] * 7] for kind in ("rch", "sub", "std")}
    flow = 0.0
    for day in days[:-1] if fault == "short" else days:
        rain = [max(float(rows[day.tm_year, day.tm_yday][5 * gauge - 5 : 5 * gauge]), 0) for gauge in gauges]
        flow += alpha * (sum(rain) * curve_number / 100 - flow)
        for number, depth in enumerate(rain, 1):
            printed = {"nan": "NaN", "zero": "0.0000E+00", "negative": "-1.000E+08"}.get(
                fault, f"{flow * number * (flow > 1e-9):.3E}"
            )
            out["rch"].append(f"REACH {number:4} {0:8} {day.tm_yday:5}  0.1000E+03{printed:>12}")
            out["sub"].append(f"BIGSUB{number:5} {0:8} {day.tm_yday:4}.10000E+03{depth * (fault != 'dry'):10.2E}")
        out["std"].append(f"{day.tm_yday:5}" + f"{sum(rain) / len(rain):8.2f}" * 19)
    variables = [number for number in Path("file.cio").read_text("latin-1").split("\n")[68].split() if number != "0"]
    if len(variables) > 1:  # every HRU's day is asked for. Each variable's value is its number
        hrus = [file for file in Path().glob("*.hru") if file.stem.isdecimal()]
        out["hru"] = out["std"][:9] + ["".join(f"{number:>10}" for number in variables)] * (len(days) * len(hrus))
    for kind, lines in out.items():
        Path(f"output.{kind}").write_text("\n".join(lines) + "\n")
    print(" Execution successfully completed ")


if __name__ == "__main__":
    main()
