"""Work on a real cluster of processes, one of which is killed midway."""

import os
import signal
import subprocess
import sys
from concurrent.futures import CancelledError
from pathlib import Path

import pytest

import colorhist as ch
from index_support import contents, fill

distributed = pytest.importorskip("distributed")

# Dask leaves sockets and loops to the garbage collector.
pytestmark = pytest.mark.filterwarnings("ignore")


def die_on_opening(path, marker):
    """Runs on each worker. The first to open `path` is killed, with its task unfinished."""

    def hook(event, arguments):
        if event == "open" and str(arguments[0]) == path and not os.path.exists(marker):
            os.mkdir(marker)
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

    sys.addaudithook(hook)


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture
def paths(client, tmp_path):
    """Files of which the middle one kills a worker, and one is bad."""
    paths = list(fill(tmp_path / "photos", range(80)))
    Path(paths[7]).write_bytes(b"junk")
    client.run(die_on_opening, paths[40], str(tmp_path / "killed"))
    return paths


@pytest.fixture(autouse=True)
def _two_workers(client):
    client.wait_for_workers(2, timeout=60)


def test_update_equals_a_local_one(client, paths, tmp_path):
    with ch.Index(tmp_path / "index") as index, ch.Index() as local:
        report = index.update(tmp_path / "photos", executor=client.get_executor())
        assert (tmp_path / "killed").exists()
        assert report == local.update(tmp_path / "photos")
        assert (report.added, list(report.failed)) == (79, [paths[7]])
        assert contents(index) == contents(local)


def test_histograms_equal_local_ones(client, paths, tmp_path):
    def run(**options):
        bad = []
        found = ch.histograms(paths, on_error=lambda path, _: bad.append(path), **options)
        assert bad == [paths[7]]
        return [None if histogram is None else histogram.to_dict() for histogram in found]

    remote = run(executor=client)
    assert (tmp_path / "killed").exists()
    assert remote == run()


@pytest.mark.parametrize("wrapped", [False, True])
def test_a_worker_of_another_version_is_named(client, photos, wrapped):
    def call_it(version):
        import colorhist

        colorhist.__version__ = version

    client.run(call_it, "0.0.1")
    try:
        with pytest.raises(RuntimeError, match=r"a worker has colorhist 0\.0\.1"):
            ch.descriptors(photos, executor=client.get_executor() if wrapped else client)
    finally:
        client.run(call_it, ch.__version__)


@pytest.mark.parametrize("wrapped", [False, True])
def test_a_killed_scheduler_ends_the_work(tmp_path, photos, wrapped):
    address = tmp_path / "scheduler.json"
    common = ["--host", "127.0.0.1", "--scheduler-file", address, "--no-dashboard"]
    common += ["--dashboard-address", "127.0.0.1:0"]
    dask = [sys.executable, "-m", "dask"]
    scheduler = subprocess.Popen([*dask, "scheduler", "--port", "0", *common])
    worker = subprocess.Popen([*dask, "worker", "--no-nanny", "--nthreads", "1", *common])

    def kill(*_):
        scheduler.kill()

    try:
        with distributed.Client(scheduler_file=address, set_as_default=False, timeout=5) as client:
            executor = client.get_executor() if wrapped else client
            with pytest.raises((CancelledError, OSError)):
                ch.descriptors([b"junk", *photos * 50], executor=executor, on_error=kill)
    finally:
        for process in (scheduler, worker):
            process.kill()
            process.wait()
