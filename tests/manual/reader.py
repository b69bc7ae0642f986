"""Do what a page says, as its reader would."""

import re
import shlex
from pathlib import Path

import pandas as pd
import yaml
from typer.testing import CliRunner

from suite.cli import app
from tests.conftest import ROOT

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def add_keys(study, keys):
    """Put keys into a study file. A section keeps the keys that are not named."""
    document = yaml.safe_load(study.read_bytes())
    for name, value in keys.items():
        document[name] = document.get(name, {}) | value if isinstance(value, dict) else value
    study.write_text(yaml.safe_dump(document, sort_keys=False), "utf-8")


def follow(page, smaller=None):
    """Run a page's commands in the working folder, and return what each kind printed.

    A block of YAML that starts with a file's name is that file, and any other goes into ``study.yaml``.
    The keys in ``smaller`` go into a study before it runs.
    """
    printed = {}
    for language, text in BLOCK.findall((ROOT / page).read_text("utf-8")):
        if named := re.match(r"# (\S+\.yaml)\n", text):
            Path(named[1]).write_text(text, "utf-8")
        elif language == "yaml":
            add_keys(Path("study.yaml"), yaml.safe_load(text))
        for line in re.findall(r"^swatsuite (.*)", text, re.MULTILINE):
            words = shlex.split(line, comments=True)
            if smaller and words[0] == "run":
                add_keys(Path(words[1]), smaller)
            done = CliRunner().invoke(app, words, catch_exceptions=False)
            assert done.exit_code == 0, f"{line}: {done.stderr}"
            printed[words[0]] = done.stdout
    return printed


def validation_scores(run):
    return pd.read_csv(Path(run) / "tables/runoff.csv").query("period == 'validation'")
