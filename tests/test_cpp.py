"""Builds and runs the C++ tests, so that `pytest` alone tests everything."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import cmake
import ninja

ROOT = Path(__file__).parents[1]


def test_the_cpp_tests_pass():
    # The environment need not be activated, so its tools may not be on the path.
    tools = Path(cmake.CMAKE_BIN_DIR)
    # Only Visual Studio's own generator finds its compiler outside a developer prompt.
    generator = (
        [] if os.name == "nt" else ["-GNinja", f"-DCMAKE_MAKE_PROGRAM={ninja.BIN_DIR}/ninja"]
    )
    # Where pip has compiled the core, if it was installed from this checkout.
    build = ROOT / "build" / sys.implementation.cache_tag
    # pip takes the compiler that Python names. Under another name, all would be compiled again.
    compiler = sysconfig.get_config_var("CXX")
    environment = {"CXX": compiler, **os.environ} if compiler else None
    for command in [
        [tools / "cmake", "--fresh", "-S", ROOT, "-B", build, *generator],
        [tools / "cmake", "--build", build, "--config", "Release"],
        [tools / "ctest", "--test-dir", build, "-C", "Release", "--verbose", "--no-tests=error"],
    ]:
        subprocess.run(command, env=environment, check=True)
