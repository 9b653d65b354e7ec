import threading
import time

import pytest

from hassescope.base.errors import InputError
from hassescope.base.parallel import run_all
from hassescope.base.progress import StoppedError


def test_results_come_in_the_order_of_the_items():
    def job(item, _progress):
        time.sleep(0.02 * (item % 2 == 0))
        return item * item

    shares = []
    results = list(run_all(job, range(6), lambda _doing, share: shares.append(share)))
    assert results == [0, 1, 4, 9, 16, 25]
    assert shares[-1] == 1


def test_no_items_give_no_results():
    assert list(run_all(lambda item, _progress: item, [])) == []


def test_a_jobs_error_reaches_the_caller():
    def job(item, _progress):
        raise InputError(f"bad item {item}")

    with pytest.raises(InputError, match="bad item"):
        list(run_all(job, range(3)))


def test_stop_ends_a_job_that_would_never_end():
    def stop(_doing, _share):
        raise StoppedError

    def job(_item, progress):
        while True:
            progress("", None)

    with pytest.raises(StoppedError):
        list(run_all(job, range(4), stop))


@pytest.mark.filterwarnings("error")
def test_closing_ends_the_running_jobs_and_starts_no_more():
    started, ended = [], threading.Semaphore(0)

    def job(item, progress):
        started.append(item)
        try:
            while item:
                progress("", None)
                time.sleep(0.001)
        finally:
            ended.release()

    results = run_all(job, range(1_000))
    next(results)
    results.close()
    assert all(ended.acquire(timeout=10) for _ in list(started))
    assert len(started) < 1_000
