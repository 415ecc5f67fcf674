"""Checks that code built for one instruction set is reachable only through its kernel table.

The linker keeps one copy of an inline function that several objects export, so baseline code could
get the AVX one. A static initializer would run on every CPU. The argument is a build folder.
"""

import subprocess
import sys
from pathlib import Path


def faults(path):
    for line in subprocess.check_output(
        ["nm", "-C", "--defined-only", path], text=True
    ).splitlines():
        _, kind, name = line.split(maxsplit=2)
        if name.startswith("_GLOBAL__sub_I"):
            yield f"{path} has a static initializer"
        # Clang's helper only calls std::terminate.
        elif kind in "TWi" and name != "__clang_call_terminate":
            yield f"{path} exports {name}"


if __name__ == "__main__":
    objects = sorted(Path(sys.argv[1]).glob("**/src/kernels/*.o"))
    if not objects:
        sys.exit(f"there are no kernel objects in {sys.argv[1]}")
    if found := [fault for path in objects for fault in faults(path)]:
        sys.exit("\n".join(found))
    print(f"{len(objects)} kernel objects export no code")
