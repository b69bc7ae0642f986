name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  tests:
    name: ${{ matrix.os }}, ${{ matrix.versions }} versions
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2022, macos-14]
        versions: [pinned]
        include:
          - {os: ubuntu-24.04, versions: lowest}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install OpenMP
        if: runner.os == 'macOS'
        run: brew install libomp
      - name: Install PyTorch without its GPU libraries
        if: runner.os == 'Linux' && matrix.versions == 'pinned'
        run: python -m pip install --no-deps -c constraints.txt torch --index-url https://download.pytorch.org/whl/cpu
      - name: Install the tested versions
        if: matrix.versions == 'pinned'
        run: python -m pip install -c constraints.txt -e ".[dev]"
      - name: Install the lowest allowed versions
        if: matrix.versions == 'lowest'
        run: |
          python -m pip install uv hypothesis ipykernel nbclient openpyxl pytest pytest-xdist
          python -m uv pip install --system --resolution lowest-direct -e ".[cluster,fetch]"
      - run: python -m pytest -n auto --dist loadfile
      - run: swatsuite demo
