"""Fill the templates of the pages."""

import hashlib
import zlib
from base64 import b64encode
from collections.abc import Sequence

import jinja2
import pandas as pd

from suite.report import words


def page_template(name: str) -> jinja2.Template:
    """Load a template that escapes whatever it is given."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("suite.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": words.number, "digits": words.digits, "period": words.period_title}
    environment.tests["known"] = pd.notna
    environment.globals["synthetic_label"] = words.SYNTHETIC
    return environment.get_template(name)


def render_page(name: str, scripts: Sequence[str] = (), library: str = "", **values: object) -> str:
    """Fill a template that extends ``page.html.jinja``. Its policy lets a browser run only our scripts.

    Args:
        library: A large script. The page holds it compressed, in the element ``library``, for another to start.
    """
    scripts = [page_template("page.js").render(), *scripts]
    hashes = [b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in [*scripts, library] if script]
    packed = b64encode(zlib.compress(library.encode(), 3)).decode() if library else ""
    return page_template(name).render(scripts=scripts, library=packed, script_hashes=hashes, words=words, **values)
