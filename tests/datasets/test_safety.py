"""A run loses nothing: not to a second run, to another kind of output, or to a cluster that dies."""

import gc
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest

from fogshade import Fog, FogError, write_image
from fogshade.datasets import DepthFormat, Recipe, cluster, fog_folders

FOG = Fog.exp(0.1, color=(0.5, 0.5, 0.5))


@pytest.fixture(autouse=True)
def _pairs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number in range(12):
        write_image(f"rgb/{number}.png", np.full((6, 8, 3), number, np.uint8))
        write_image(f"depth/{number}.npy", np.full((6, 8), 9, np.float32))


def outputs():
    return {path.name: path.read_bytes() for path in Path("out").glob("[0-9]*")}


@pytest.mark.parametrize("second", ["out", "out/thick"])
def test_a_second_run_is_refused_while_the_first_lives(second):
    attempts = []

    def meanwhile(summary):
        if summary.fogged == 1:
            command = [sys.executable, "-m", "fogshade", "apply", "rgb", "depth", "-o", second]
            attempts.append(subprocess.run(command, capture_output=True, text=True))

    assert fog_folders("rgb", "depth", "out", {"thick": FOG}, progress=meanwhile).fogged == 12
    assert attempts[0].returncode == 2 and "another run" in attempts[0].stderr
    assert fog_folders("rgb", "depth", "out", {"thick": FOG}).skipped == 12


@pytest.mark.parametrize("recorded", [True, False])
@pytest.mark.parametrize("factor_first", [True, False])
def test_one_kind_of_output_never_replaces_the_other(factor_first, recorded):
    fog_folders("rgb", "depth", "out", FOG, Recipe(factor=factor_first))
    before = outputs()
    if not recorded:
        Path("out/.fogshade-done").unlink()
    with pytest.raises(FogError, match="would replace"):
        fog_folders("rgb", "depth", "out", FOG, Recipe(factor=not factor_first))
    assert outputs() == before
    assert fog_folders("rgb", "depth", "out", Fog.exp(0.2), Recipe(factor=factor_first)).fogged == 12
    assert fog_folders("rgb", "depth", "out", FOG, Recipe(factor=not factor_first), format="npy").fogged == 12


def test_in_a_new_record_filling_is_not_taken_for_repair():
    fog_folders("rgb", "depth", "out", FOG, Recipe(DepthFormat(holes="fill")))
    assert fog_folders("rgb", "depth", "out", FOG).fogged == 12


@pytest.fixture
def dask(monkeypatch):
    """Starts real processes on loopback: a scheduler, then workers."""
    monkeypatch.setattr(cluster, "CLUSTER_WAIT", 3)
    with ExitStack() as stack:

        def start(*words, **env):
            command = [sys.executable, "-m", "dask", *words, "--host", "127.0.0.1", "--no-dashboard"]
            command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", "scheduler.json"]
            process = stack.enter_context(
                subprocess.Popen(command, stderr=subprocess.DEVNULL, env=os.environ | env)
            )
            stack.callback(process.kill)
            return process

        from distributed import Client

        scheduler = start("scheduler", "--port", "0")

        def add_worker(**env):
            worker = start("worker", "--no-nanny", "--nthreads", "1", **env)
            with Client(scheduler_file="scheduler.json", set_as_default=False, timeout=60) as client:
                client.wait_for_workers(1, timeout=60)
                return worker, client.scheduler.address

        yield scheduler, add_worker


@pytest.mark.parametrize("victim", ["worker", "scheduler"])
@pytest.mark.linux
def test_a_dead_cluster_ends_in_one_message_and_the_run_resumes(dask, victim, capfd):
    scheduler, add_worker = dask
    worker, address = add_worker()

    def kill(summary):
        if summary.fogged == 3:
            (worker if victim == "worker" else scheduler).kill()

    with pytest.raises(FogError, match=rf"{victim}.* tcp://127\.0\.0\.1:\d+.* resume"):
        fog_folders("rgb", "depth", "out", FOG, scheduler=address, progress=kill)
    assert capfd.readouterr().err == ""
    # A lost Dask task logs a traceback when it is collected. In Python 3.11 that breaks any parse that it
    # interrupts, such as numpy's of a file's header. A user's second run is usually a new process.
    gc.collect()
    summary = fog_folders("rgb", "depth", "out", FOG)
    assert summary.skipped >= 3 and summary.skipped + summary.fogged == len(outputs()) == 12


@pytest.mark.parametrize("replaced", [False, True])
@pytest.mark.linux
def test_a_worker_that_dies_holding_a_result_is_not_taken_for_the_scheduler(dask, monkeypatch, replaced):
    from distributed import Future

    worker, address = dask[1]()
    fetch = Future.result

    def die_first(task, timeout):
        if worker.poll() is None:
            worker.kill()
            worker.wait()
            if replaced:
                monkeypatch.setattr(cluster, "CLUSTER_WAIT", 60)
                dask[1]()
            return fetch(task, 0.01)  # too soon for any worker to have made it again
        return fetch(task, timeout)

    monkeypatch.setattr(Future, "result", die_first)
    if replaced:
        assert fog_folders("rgb", "depth", "out", FOG, scheduler=address).fogged == 12
    else:
        with pytest.raises(FogError, match="the last Dask worker has gone"):
            fog_folders("rgb", "depth", "out", FOG, scheduler=address)


@pytest.mark.linux
def test_a_worker_without_opengl_is_named(dask, cli):
    _, address = dask[1](__EGL_VENDOR_LIBRARY_FILENAMES="")
    status, _, said = cli("apply", "rgb", "depth", "-o", "out", "--density", 1, "--scheduler", address)
    assert (status, said.count("\n")) == (3, 1)
    assert "the Dask worker at tcp://127.0.0.1" in said and "libegl1" in said
