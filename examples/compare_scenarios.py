"""Loop over the scenarios of a finished run: print each one's rain and skill, and save its own hydrograph.

swatsuite demo
python examples/compare_scenarios.py swatsuite-demo my-figures
"""

import sys
from pathlib import Path

import suite

folder, out = map(Path, sys.argv[1:])
out.mkdir(exist_ok=True)
run = suite.open_run(folder)
print(*run.answer, sep="\n")

for place, row in enumerate(run.ranking.itertuples(), 1):
    flows = run.flows.sel(scenario=row.scenario, reach=row.reach, time=slice(*run.periods[row.period]))
    rain_mm = 365.25 * float(flows["basin_rain"].mean())
    print(f"{place}. {row.scenario}: NSE {row.nse:.3f}, with {rain_mm:.0f} mm of rain a year")

    figure = run.figure(f"hydrographs-reach-{row.reach}", scenarios=[row.scenario])
    figure.savefig(out / f"hydrograph-{place}.pdf")
