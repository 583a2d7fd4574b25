"""Run batches on the Dask cluster behind joblib's back end.

They go to its client directly. The back end scatters large arguments, which are lost with the worker
that holds them, and it waits for ever on a task that the scheduler has given up.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from reducts._extras import needs_extra
from reducts.study.cells import Batch, Outcome, failure, run_batch
from reducts.study.table import Table
from reducts.study.workers import Runner

with needs_extra("dask"):
    from distributed import Client, KilledWorker, WorkerPlugin, as_completed, get_worker


class _Tables(WorkerPlugin):
    """The scheduler sends a plugin once to each worker, also to one that joins or restarts."""

    def __init__(self, tables: dict[str, Table]) -> None:
        self.tables = tables


@contextmanager
def cluster(
    client: Client, tables: dict[str, Table], study_key: str, options: dict[str, Any]
) -> Iterator[Runner]:
    # Named by content, so that a restarted study replaces and removes what a killed one left.
    name = f"reducts-{study_key}"

    def run(batches: list[Batch]) -> Iterator[dict[str, Outcome]]:
        futures = client.map(_run_on_worker, batches, plugin=name, pure=False, **options)
        waiting = dict(zip(futures, batches, strict=True))
        try:
            for future, result in as_completed(futures, client.loop, with_results=True, raise_errors=False):
                batch = waiting.pop(future)
                if future.status == "finished":
                    yield result
                elif future.status == "error" and isinstance(result[1], KilledWorker):
                    yield dict.fromkeys(batch.cells, failure(result[1]))
                else:
                    reason = result[1] if future.status == "error" else result
                    raise OSError(f"the Dask cluster could not finish the study: {reason}")
        finally:
            if waiting and client.status == "running":
                client.cancel(list(waiting))

    if not client.nthreads():
        warnings.warn("the Dask cluster has no workers yet; the study waits for one", stacklevel=1)
    client.register_plugin(_Tables(tables), name=name)
    try:
        yield run
    finally:
        if client.status == "running":
            client.unregister_worker_plugin(name)


def _run_on_worker(batch: Batch, plugin: str) -> dict[str, Outcome]:
    shipped: Any = get_worker().plugins[plugin]
    return run_batch(shipped.tables[batch.dataset], batch)
