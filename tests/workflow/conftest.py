import os
import re
import shutil
import subprocess
import sys

import pytest

from labels_matter.workflow.shipped import ROOT
from tests.workflow.finished import finished, project  # noqa: F401

SMALL_SIMULATION = {
    "epochs": 5,
    "checkpoints": 5,
    "repeats": {"corpora": 2, "networks": 2},
    "sweep": {"flips": [4, 8], "prototype_distances": [6, 12], "corpora": 2},
}


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "workflow":
            item.add_marker(pytest.mark.workflow)


class Checkout:
    """A copy of the project, which runs its own source, so that a test may edit or move it."""

    def __init__(self, root):
        self.root = root

    @classmethod
    def create(cls, root):
        for name in ("src", "rules", "workflow", "envs", "studies", "profiles"):
            shutil.copytree(ROOT / name, root / name)
        for name in ("Snakefile", "config.yaml"):
            shutil.copy(ROOT / name, root)
        return cls(root)

    def copy(self, root):
        return Checkout(shutil.copytree(self.root, root))

    def snakemake(self, *words, fails=False, **environment):
        done = subprocess.run(
            [sys.executable, "-m", "snakemake", "--cores", "2", *map(str, words)],
            cwd=self.root,
            env={**os.environ, "PYTHONPATH": str(self.root / "src"), **environment},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert bool(done.returncode) == fails, done.stdout[-5000:]
        return done.stdout

    def pending(self, *words):
        """How many jobs of each rule would run."""
        listed = self.snakemake("--dry-run", *words).rpartition("Job stats:")
        return {
            rule: int(n) for rule, n in re.findall(r"^(\w+) +(\d+)$", listed[2], re.M) if listed[1]
        }

    def replace(self, file, old, new):
        text = (self.root / file).read_text()
        assert old in text
        (self.root / file).write_text(text.replace(old, new))


@pytest.fixture(scope="session")
def new_checkout(tmp_path_factory):
    return lambda: Checkout.create(tmp_path_factory.mktemp("project") / "a checkout")


@pytest.fixture(scope="session")
def small_simulation():
    return SMALL_SIMULATION
