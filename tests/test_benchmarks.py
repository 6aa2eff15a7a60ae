"""The benchmarks need data that is not here, but a name that has moved should not wait for their next run."""

import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent.parent / "benchmarks"
IMPORT_ALL = """
import importlib, sys, unittest.mock
for peer in "trafilatura", "psutil":
    sys.modules[peer] = unittest.mock.Mock()
for name in sys.argv[1:]:
    print(importlib.import_module(name).__name__)
"""


def test_every_benchmark_can_be_imported():
    names = sorted(path.stem for path in FOLDER.glob("*.py"))
    done = subprocess.run([sys.executable, "-c", IMPORT_ALL, *names], cwd=FOLDER, capture_output=True, text=True)
    assert "joining" in names
    assert done.stdout.split() == names, done.stderr
