import os
from pathlib import Path

import pytest
from hypothesis import settings

import colorhist as ch

settings.register_profile("quick", max_examples=25, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(params=ch.simd_levels())
def level(request):
    """Runs a test once at each SIMD level that this CPU has."""
    before = ch.simd_level()
    ch.set_simd_level(request.param)
    yield request.param
    ch.set_simd_level(before)


@pytest.fixture(scope="session")
def photos():
    """The paths of the example photos."""
    return sorted((Path(__file__).parents[1] / "examples" / "photos").glob("*.jpg"))


@pytest.fixture(scope="session")
def data():
    """The folder of evaluation data, which is not part of the project."""
    if "COLORHIST_DATA" not in os.environ:
        pytest.skip("COLORHIST_DATA is not set")
    return Path(os.environ["COLORHIST_DATA"])
