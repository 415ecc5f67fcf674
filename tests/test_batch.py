"""The batch runner keeps order, bounds its work, reports bad images and cleans up."""

import io
import itertools
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from PIL import Image, ImageSequence

from colorhist import read_image
from colorhist.errors import ArgumentError, ArgumentTypeError, ImageError
from image_files import png, save
from internals import budget, find_images, map_images


@pytest.fixture(params=["one thread", "four threads", "executor"])
def how(request):
    if request.param != "executor":
        yield {"threads": 1 if request.param == "one thread" else 4}
    else:
        with ThreadPoolExecutor(2) as executor:
            yield {"executor": executor}


def gray(level):
    return np.full((2, 2, 3), level, np.uint8)


def levels(results):
    return [None if result is None else result[0, 0, 0] for result in results]


def test_results_keep_their_order(how):
    names = [str(number) for number in range(1000)]
    assert list(map_images(int, names, **how)) == list(range(1000))
    assert list(map_images(int, [], **how)) == []


def test_threads_really_overlap():
    barrier = threading.Barrier(3, timeout=30)
    assert sorted(map_images(lambda _: barrier.wait(), ["a", "b", "c"], threads=3)) == [0, 1, 2]


def test_an_endless_source_is_read_only_a_little_ahead(how):
    counter = itertools.count()
    results = map_images(int, map(str, counter), **how)
    assert list(itertools.islice(results, 10)) == list(range(10))
    assert next(counter) < 100
    results.close()


def test_few_decoded_images_are_held():
    counter = itertools.count()
    results = map_images(read_image, (gray(level) for level in counter), threads=2)
    next(results)
    assert next(counter) <= 4
    results.close()


def test_bad_images_are_reported_on_the_callers_thread(how):
    reports = []

    def report(image, error):
        reports.append((image, type(error), threading.current_thread()))

    results = map_images(read_image, [gray(1), b"junk", gray(3)], on_error=report, **how)
    assert levels(results) == [1, None, 3]
    assert reports == [(b"junk", ImageError, threading.current_thread())]


def test_a_raised_error_names_the_image(how):
    def refuse(image):
        raise ArgumentError("nothing is visible")

    with pytest.raises(ImageError, match=r"^images\[1\]: "):
        list(map_images(read_image, [gray(1), b"junk"], **how))
    with pytest.raises(FileNotFoundError, match=r"^cannot read 'gone\.jpg'"):
        list(map_images(read_image, ["gone.jpg"], **how))
    with pytest.raises(ArgumentError, match=r"^'a\.png': nothing is visible"):
        list(map_images(refuse, ["a.png"], **how))


@pytest.mark.parametrize("kind", [ZeroDivisionError, KeyboardInterrupt])
def test_other_exceptions_stop_the_batch_and_its_threads(kind):
    calls = []

    def fail(name):
        calls.append(name)
        raise kind

    before = threading.active_count()
    with pytest.raises(kind):
        list(map_images(fail, ["a"] * 1000, threads=4, on_error=print))
    assert threading.active_count() == before
    assert len(calls) < 100


def test_generators_may_reuse_what_they_yield(how):
    def one_buffer():
        buffer = gray(0)
        for level in range(20):
            buffer[:] = level
            yield buffer

    def closed_soon(opener):
        for level in range(20):
            with opener(io.BytesIO(png(gray(level)))) as opened:
                yield opened

    first, *rest = (Image.fromarray(gray(level)) for level in range(20))
    animation = Image.open(io.BytesIO(save(first, "GIF", save_all=True, append_images=rest)))
    sources = one_buffer(), closed_soon(Image.open), closed_soon(io.BufferedReader)
    for source in (*sources, ImageSequence.Iterator(animation)):
        assert levels(map_images(read_image, source, **how)) == list(range(20))


def test_one_open_file_many_times():
    data = png(np.full((200, 200, 3), 9, np.uint8))
    for image in (io.BytesIO(data), Image.open(io.BytesIO(data))):
        assert levels(map_images(read_image, [image] * 40, threads=4)) == [9] * 40


@pytest.mark.parametrize(
    "images", ["a.jpg", b"data", gray(0), gray(0)[..., 0], Image.new("L", (1, 1)), io.BytesIO(), 3]
)
def test_one_image_is_not_a_batch(images):
    with pytest.raises(ArgumentTypeError, match="images must be"):
        map_images(read_image, images)


def test_stacks_and_arrays_of_paths_are_batches():
    assert levels(map_images(read_image, np.stack([gray(1), gray(2)]))) == [1, 2]
    assert list(map_images(int, np.array(["1", "2"]))) == [1, 2]


@pytest.mark.parametrize("option", ["executor", "on_error", "threads"])
def test_bad_options(option):
    with pytest.raises(ArgumentError, match=option):
        map_images(read_image, [], **{option: "skip"})


def check_other_processes(executor, folder):
    (folder / "b.png").write_bytes(b"junk")
    for level in (1, 2):
        (folder / "a.png").write_bytes(png(gray(level)))
        errors = []
        results = map_images(
            read_image,
            find_images(folder),
            executor=executor,
            on_error=lambda _, e: errors.append(e),  # noqa: B023
        )
        assert levels(results) == [level, None]
        assert "b.png" in str(errors[0])


def test_a_process_pool(tmp_path):
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        check_other_processes(executor, tmp_path)
        Image.new("RGB", (1, 1), (1, 2, 3)).save(tmp_path / "open.png")
        with open(tmp_path / "open.png", "rb") as file:
            [pixels] = map_images(read_image, [file], executor=executor)
        assert pixels.tolist() == [[[1, 2, 3]]]


@pytest.mark.filterwarnings("ignore")
def test_a_dask_client(tmp_path):
    distributed = pytest.importorskip("distributed")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=1, processes=True, **loopback) as cluster,
        distributed.Client(cluster) as client,
    ):
        check_other_processes(client, tmp_path)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_half_used_batch_blocks_neither_a_fork_nor_exit():
    script = """
import os
from colorhist._support.batch import map_images
abandoned = map_images(int, ["1"] * 500, threads=3)
next(abandoned)
if os.fork() == 0:
    os._exit(sum(map_images(int, ["1"] * 7, threads=3)))
assert os.waitstatus_to_exitcode(os.wait()[1]) == 7
"""
    subprocess.run([sys.executable, "-W", "ignore", "-c", script], check=True, timeout=60)


def test_a_batch_goes_on_after_the_main_thread_has_ended():
    script = """
import threading, numpy as np, colorhist as ch
def images():
    for number in range(60):
        if number == 20:
            threading.main_thread().join()
        yield np.zeros((2, 2), np.uint8)
def work():
    print(len(ch.histograms(images(), threads=2)), len(ch.histograms(images(), threads=2)))
threading.Thread(target=work).start()
"""
    assert (
        subprocess.check_output([sys.executable, "-c", script], timeout=60).split() == [b"60"] * 2
    )


@pytest.mark.parametrize("allowed", [0, 1, 5])
def test_fewer_threads_do_the_work_if_no_more_can_start(monkeypatch, allowed):
    start, before, calls = threading.Thread.start, threading.active_count(), []

    def limited(thread):
        if threading.active_count() - before >= allowed:
            raise RuntimeError("can't start new thread")
        start(thread)

    def work(name):
        calls.append(name)
        return name

    monkeypatch.setattr(threading.Thread, "start", limited)
    names = [f"{number:03}" for number in range(300)]
    assert list(map_images(work, names, threads=8)) == names == sorted(calls)


@pytest.fixture
def small_budget(monkeypatch):
    monkeypatch.setattr(budget, "most_pixels", lambda: 250)


def square(side):
    return png(np.zeros((side, side, 3), np.uint8))


@pytest.mark.usefixtures("small_budget")
@pytest.mark.parametrize("pool", [False, True])
def test_large_images_take_turns(pool):
    held, seen = [], []

    def hold(image):
        side = len(read_image(image))
        held.append(side)
        time.sleep(0.01)
        seen.append(sorted(held))
        held.remove(side)

    images = [square(10)] * 12 + [square(20), b"junk", square(20)[:45]] * 4
    with ThreadPoolExecutor(8) as executor:
        how = {"executor": executor} if pool else {"threads": 8}
        list(map_images(hold, images, on_error=lambda *_: None, **how))
    assert len(seen) == 16
    assert {(10, 10), (20,)} <= set(map(tuple, seen)) <= {(10,), (10, 10), (20,)}


@pytest.mark.usefixtures("small_budget")
def test_growing_claims_and_inner_batches_do_not_wait_for_each_other():
    both = threading.Barrier(2, timeout=30)

    def grow(image):
        read_image(image)
        both.wait()
        return len(list(map_images(read_image, [square(20)] * 3, threads=2)))

    assert list(map_images(grow, [square(10)] * 2, threads=2)) == [3, 3]


@pytest.mark.usefixtures("small_budget")
def test_a_closed_batch_decodes_none_of_the_images_that_wait():
    decoded, first = [], threading.Event()

    def hold(image):
        if image is None:
            return first.wait(30)
        decoded.append(read_image(image))
        first.set()
        time.sleep(0.3)

    results = map_images(hold, [None] + [square(20)] * 7, threads=8)
    next(results)
    results.close()
    assert len(decoded) == 1


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        ("0::/pod/app", {"pod/app/memory.max": "max", "pod/memory.max": "4096"}),
        ("0::/", {"memory.max": "4096"}),
        ("5:cpu:/a\n4:memory:/docker/a\n0::/", {"memory/memory.limit_in_bytes": "4096"}),
    ],
)
def test_a_containers_limit_is_found(tmp_path, groups, files):
    assert not list(budget.container_limits(tmp_path))
    for name, text in ({"../../../proc/self/cgroup": groups} | files).items():
        path = (tmp_path / "sys/fs/cgroup" / name).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + "\n")
    assert list(budget.container_limits(tmp_path)) == [4096]


@pytest.mark.skipif(os.name != "posix", reason="Windows has no control groups")
def test_the_budget_fits_the_container(monkeypatch):
    monkeypatch.setattr(budget, "container_limits", lambda: [256 << 20])
    assert budget.most_pixels.__wrapped__() == 8 << 20
