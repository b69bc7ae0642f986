"""From a DEM, land use and soil to subbasins and HRUs. docs/reference/setup.md is the reference."""
