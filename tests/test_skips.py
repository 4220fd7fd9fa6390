"""In CI, a skipped test fails unless tests/allowed_skips.txt has it with its reason."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from support.command import ROOT, run

IN_A_TEST = "def test_it():\n    pytest.{}('{}')"
OF_A_MODULE = "pytest.importorskip('absent')"


@pytest.mark.parametrize(
    "code, ci, status",
    [
        (IN_A_TEST.format("skip", "no moon"), "1", 0),
        (IN_A_TEST.format("skip", "no sun"), "", 0),
        (IN_A_TEST.format("skip", "no sun"), "1", 1),
        (IN_A_TEST.format("xfail", "no sun"), "1", 1),
        (OF_A_MODULE, "1", 2),
    ],
    ids=["listed", "outside CI", "not listed", "expected failure", "whole module"],
)
def test_a_skip_needs_a_listed_reason(code, ci, status):
    shutil.copy(ROOT / "tests/conftest.py", ".")
    Path("allowed_skips.txt").write_text("test_one.py::*  no moon\ntest_other.py::*  no sun\n")
    Path("test_one.py").write_text(f"import pytest\n{code}\n")
    settings = os.environ | {"CI": ci, "PYTHONPATH": str(ROOT / "tests")}
    settings["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    result = run(sys.executable, "-m", "pytest", env=settings, status=status)
    assert ("not in allowed_skips.txt" in result.stdout) == bool(status)
