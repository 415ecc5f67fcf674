"""Hides from Python what wine 8 lacks. The standard library has another way for each."""

import _winapi
import sys

del _winapi.CopyFile2
sys.modules["_wmi"] = None
