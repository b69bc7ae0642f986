"""Precipitation and evaporation from providers' own files, cropped to the study, as mm a day.

`reading` hands each file to a reader in `readers`, which yields `steps`. `daily` sums those
to days, and `cache` keeps the result. `loader` moves it to the study's days.
docs/reference/products.md lists what is accepted.
"""

from suite.precip.products.product import Product, Provenance
from suite.precip.products.readers.steps import EVAPORATION, RAIN, Request
from suite.precip.products.reading import product_files, read_product

__all__ = ["EVAPORATION", "RAIN", "Product", "Provenance", "Request", "product_files", "read_product"]
