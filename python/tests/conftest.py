import os
import random
import signal
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

import lemango as lm

ROOT = Path(__file__).parents[2]
SHARED = Path(os.environ.get("LEMANGO_TEST_DATA", ROOT.parent / "shared")).resolve()

os.environ.setdefault("MPLBACKEND", "agg")
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it as ignored
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def seeded():
    """Seed the global generators, from which ``random_state=None``, networkx and PyTorch draw."""
    random.seed(0)
    np.random.seed(0)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(0)


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and reference matrices."""
    if not (SHARED / "reference").is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no data in {SHARED}; set LEMANGO_TEST_DATA")
    return SHARED


@pytest.fixture(scope="session")
def tu(shared):
    return cache(lambda name: lm.load_tu(shared / "data" / "tu" / f"{name}.zip"))
