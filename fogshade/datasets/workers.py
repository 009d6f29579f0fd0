"""Where pairs are fogged: on this machine's threads, or on a Dask cluster. Each process has one renderer."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from ..errors import FogError
from ..gpu.cores import usable_cores
from .recipe import Recipe

MAX_THREADS = 16  # each holds one pair in memory
CLUSTER_WAIT = 10  # seconds, for the scheduler and again for its first worker

_opening = threading.Lock()


class Workers(NamedTuple):
    submit: Callable[..., Future]  # takes a pair and its outputs
    slots: int  # how many pairs they work on at once


@contextmanager
def local_workers(recipe: Recipe, threads: int | None, device: int | None) -> Iterator[Workers]:
    """Codecs release the GIL, so one pair is decoded or encoded while another is on the GPU."""
    from ..gpu.renderer import Renderer

    threads = threads or min(usable_cores() + 1, MAX_THREADS)
    with Renderer(device=device) as renderer:
        pool = ThreadPoolExecutor(threads, "fogshade")
        try:
            yield Workers(lambda *job: pool.submit(recipe.run, renderer, *job), threads)
        finally:
            pool.shutdown(
                cancel_futures=True
            )  # a pair that has begun is finished, so no file is left half made


@contextmanager
def cluster_workers(recipe: Recipe, address: str, device: int | None) -> Iterator[Workers]:
    try:
        from distributed import Client
        from distributed.comm import get_address_host
    except ImportError:
        raise FogError("--scheduler needs Dask: pip install 'fogshade[cluster]'.") from None
    try:
        get_address_host(address)  # Client would hang on a malformed address
        client = Client(address, timeout=CLUSTER_WAIT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FogError(f"cannot reach a Dask scheduler at {address}: {error}.") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=CLUSTER_WAIT)
        except TimeoutError:
            raise FogError(f"the Dask scheduler at {address} has no workers.") from None
        submit = partial(client.get_executor(pure=False).submit, _run_on_worker, recipe, device)
        yield Workers(submit, sum(client.nthreads().values()))


def _run_on_worker(recipe: Recipe, device: int | None, *job: Any) -> float:
    from distributed import get_worker

    from ..gpu.renderer import Renderer

    with _opening:
        renderers = vars(get_worker()).setdefault("fogshade_renderers", {})
        if device not in renderers:
            renderers[device] = Renderer(device=device)
    return recipe.run(renderers[device], *job)
