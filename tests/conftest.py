import sys
from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public data sets that cannot be committed."""
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the public data sets in ../shared/data")
    return SHARED_DATA


@pytest.fixture(autouse=True)
def plain_arithmetic():
    """Training flushes denormal numbers to zero for its whole process, which tests share."""
    if "torch" in sys.modules:
        sys.modules["torch"].set_flush_denormal(False)


def pytest_make_parametrize_id(val):
    """An archive holds the time of its making, and the workers must agree on a test's name."""
    return "bytes" if isinstance(val, bytes) else None
