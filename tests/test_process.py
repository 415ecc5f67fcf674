"""How the core behaves inside a process: levels, signals, forks and the GIL."""

import os
import subprocess
import sys
import sysconfig
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest

import colorhist as ch

# Each would run for many minutes.
ENDLESS = {
    "histogram": "ch.histogram(huge, weighting='entropy', neighborhood=301, threads=THREADS)",
    "literal": "ch.histogram(huge, binning=ch.Adaptive(literal=True), threads=THREADS)",
    "pairwise": "ch.pairwise_distances([dense] * 2000, threads=THREADS)",
    "kmeans": "ch.kmeans([dense] * 300, 300, threads=THREADS)",
}


def run(code, **environment):
    program = "import numpy as np, colorhist as ch\n" + textwrap.dedent(code)
    return subprocess.run(
        [sys.executable, "-c", program],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=300,
    )


@pytest.mark.parametrize("name", ch.simd_levels())
def test_the_environment_forces_a_level(name):
    assert run("print(ch.simd_level())", COLORHIST_SIMD=name).stdout.strip() == name


def test_the_fastest_level_is_the_default_and_an_unknown_one_is_refused():
    assert run("print(ch.simd_level())", COLORHIST_SIMD="").stdout.strip() == ch.simd_levels()[-1]
    assert "COLORHIST_SIMD must be" in run("ch.to_lab([0, 0, 0])", COLORHIST_SIMD="mmx").stderr


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("name", ENDLESS)
def test_ctrl_c_stops_a_long_call(name, threads):
    # The timer's thread can only send the signal if the call has released the GIL.
    result = run(f"""
        import signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        random = np.random.default_rng(0)
        huge = np.broadcast_to(random.integers(0, 256, (1, 30000, 3), np.uint8), (30000, 30000, 3))
        dense = ch.Histogram(random.uniform(40, 60, (20000, 3)), np.ones(20000))
        THREADS = {threads}
        try:
            threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
            {ENDLESS[name]}
        except KeyboardInterrupt:
            print("stopped")
    """)
    assert result.stdout.strip() == "stopped", result.stderr


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="needs free threading")
def test_the_gil_stays_off():
    code = "import sys; ch.palette(np.zeros((9, 9, 3), np.uint8)); print(sys._is_gil_enabled())"
    assert run(code).stdout.strip() == "False"


def test_threads_share_histograms_descriptors_and_an_index(photos, tmp_path):
    def answers(photo, histogram, descriptor, index):
        hits = [
            *index.search(descriptor),
            *index.search(histogram),
            *index.search_region(descriptor),
        ]
        return (
            ch.palette(photo).hex,
            ch.describe(photo),
            ch.similarity(histogram, histogram),
            ch.embed([histogram]).tolist(),
            [(hit.id, hit.score) for hit in hits],
        )

    def fresh(index):
        return photos[0], ch.histogram(photos[1]), ch.describe(photos[2]), index

    with ch.Index(tmp_path / "index") as index:
        index.update(photos[0].parent)
    with ch.Index(tmp_path / "index") as index, ThreadPoolExecutor(8) as pool:
        shared = fresh(index)
        together = list(pool.map(lambda _: answers(*shared), range(32)))
        assert together == [answers(*fresh(index))] * 32


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_threads_work_in_a_child_after_fork():
    result = run("""
        import os
        image = np.random.default_rng(0).integers(0, 256, (900, 900, 3), np.uint8)
        expected = ch.histogram(image, threads=2)
        if (child := os.fork()) == 0:
            os._exit(7 if ch.histogram(image, threads=2) == expected else 1)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    """)
    assert result.stdout.strip() == "7", result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs glibc's rule for the size of stacks")
def test_work_goes_on_where_no_thread_can_start():
    program = """
import threading, numpy as np, pytest, colorhist as ch
pytest.raises(RuntimeError, threading.Thread().start)
image = np.random.default_rng(0).integers(0, 256, (900, 900, 3), np.uint8)
expected = ch.histogram(image, threads=1)
assert ch.histogram(image, threads=4) == expected
assert ch.histograms([image] * 3, threads=4) == [expected] * 3
"""
    # Each thread would need a stack larger than the whole address space.
    limited = ["sh", "-c", 'ulimit -s 8000000 && ulimit -v 4000000 || exit 77; exec "$@"', "sh"]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    status = subprocess.call([*limited, sys.executable, "-c", program], env=environment)
    if status == 77 or "LD_PRELOAD" in os.environ:
        pytest.skip("the limits cannot be set, or a sanitizer needs more address space")
    assert status == 0
