import pytest

from suite.report.figures import figures_of


@pytest.fixture
def only_hydrographs(monkeypatch):
    """The other figures would take most of the time. The README's test draws them all."""

    def hydrographs(*arguments, **options):
        return {name: draw for name, draw in figures_of(*arguments, **options).items() if "hydrographs" in name}

    monkeypatch.setattr("suite.report.page.figures_of", hydrographs)
