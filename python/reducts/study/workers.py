"""Run batches on joblib's back end: this process, several, or a Dask cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial

from joblib import Parallel, delayed
from joblib.parallel import get_active_backend

from reducts.study.cells import Batch, Outcome, run_batch
from reducts.study.table import Table

Runner = Callable[[list[Batch]], Iterator[dict[str, Outcome]]]

_MOST_DEATHS = 3


@contextmanager
def workers(tables: dict[str, Table], n_jobs: int | None, study_key: str) -> Iterator[Runner]:
    """A function that yields the outcomes of batches as they finish."""
    backend, _ = get_active_backend()
    if hasattr(backend, "client") and hasattr(backend, "submit_kwargs"):
        from reducts.study.cluster import cluster

        with cluster(backend.client, tables, study_key, backend.submit_kwargs) as run:
            yield run
    else:
        yield partial(_run_with_joblib, tables, n_jobs)


def _run_with_joblib(
    tables: dict[str, Table], n_jobs: int | None, batches: list[Batch]
) -> Iterator[dict[str, Outcome]]:
    waiting = {next(iter(batch.cells)): batch for batch in batches}
    deaths = 0
    while waiting:
        calls = [delayed(run_batch)(tables[batch.dataset], batch) for batch in waiting.values()]
        try:
            for outcomes in Parallel(n_jobs, return_as="generator_unordered")(calls):
                del waiting[next(iter(outcomes))]
                deaths = 0
                yield outcomes
        except BrokenProcessPool as error:
            deaths += 1
            if deaths == _MOST_DEATHS:
                dataset = next(iter(waiting.values())).dataset
                raise OSError(
                    f"a worker died {deaths} times in a row near table {dataset!r}, "
                    "perhaps for lack of memory; try fewer jobs"
                ) from error
