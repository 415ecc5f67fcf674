"""Hides from Python what does not work under wine 8."""

import _winapi
import sys

# The standard library has another way for each of these.
del _winapi.CopyFile2
sys.modules["_wmi"] = None
# Dask's worker processes hang there. The tests that need them skip.
sys.modules["distributed"] = None
