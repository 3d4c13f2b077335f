"""Worker pools: fair scheduling and resource limits."""

import asyncio
import multiprocessing
import os
import re
import sys
import time
from functools import partial
from multiprocessing.connection import wait

import pytest

from bot.workers.concurrency_limiter import ConcurrencyLimiter
from bot.workers.pool import WorkerPools
from bot.workers.process import MEMORY_LIMIT_MB
from rules.errors import UserError

NON_TERMINATING_JOB = (re.match, "(a+)+$", "a" * 99 + "!")  # never releases the GIL


@pytest.fixture
def create_pools(monkeypatch):
    """A factory of `WorkerPools` for a given CPU count, all closed at teardown."""
    pools = []

    def create(cpu_count, **options):
        monkeypatch.setattr("os.process_cpu_count", lambda: cpu_count)
        pools.append(WorkerPools(**options))
        return pools[-1]

    yield create
    for workers in pools:
        workers.close()


async def run_jobs(workers, requesters):
    """Queue a job per (guild id, user id). Return the user ids in completion order, and each result or exception."""
    completion_order = []

    async def run_job(guild_id, user_id):
        await workers.run_long_job(guild_id, user_id, os.getpid)
        completion_order.append(user_id)

    return completion_order, await asyncio.gather(
        *(run_job(*requester) for requester in requesters), return_exceptions=True
    )


async def test_users_are_scheduled_round_robin_with_queue_limit(create_pools):
    completion_order, results = await run_jobs(create_pools(1), [(1, user_id) for user_id in (1, 1, 1, 1, 2, 3)])
    assert completion_order == [1, 2, 3, 1, 1] and isinstance(results[3], UserError)


async def test_guilds_are_scheduled_round_robin_regardless_of_user_count(create_pools):
    completion_order, _ = await run_jobs(create_pools(1), [(1, 11), (1, 12), (1, 13), (2, 21), (2, 22), (3, 31)])
    assert completion_order == [11, 21, 31, 12, 22, 13]


async def test_acquire_processes_takes_only_idle_processes(create_pools):
    workers = create_pools(3)
    async with workers.acquire_processes(1, 1, 1) as first_group, workers.acquire_processes(2, 2) as second_group:
        assert len(first_group) == 1 and len({*first_group, *second_group}) == 3


async def test_a_dead_worker_is_replaced(create_pools):
    workers = create_pools(1)
    first_pid = await workers.run_system_job(os.getpid)
    os.kill(first_pid, 9)
    assert await workers.run_system_job(os.getpid) != first_pid


@pytest.mark.parametrize("job", [NON_TERMINATING_JOB, (time.sleep, 3_600)])
async def test_a_job_is_stopped_at_its_time_limit(create_pools, job):
    workers = create_pools(1, cpu_limit_seconds=0.1)
    with pytest.raises(UserError, match=r"more than 0\.1 seconds"):
        await workers.run_long_job(1, 1, *job)
    assert await workers.run_long_job(1, 1, abs, -2) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
async def test_a_job_is_stopped_at_its_memory_limit(create_pools):
    workers = create_pools(1)
    with pytest.raises(UserError, match=f"more than {MEMORY_LIMIT_MB} MB"):
        await workers.run_system_job(bytearray, MEMORY_LIMIT_MB * 1_000_000)
    assert await workers.run_system_job(abs, -2) == 2


async def test_close_kills_running_jobs_and_rejects_queued_jobs(create_pools):
    workers = create_pools(1, cpu_limit_seconds=3_600)
    pid = await workers.run_long_job(1, 1, os.getpid)
    (child,) = (process for process in multiprocessing.active_children() if process.pid == pid)
    jobs = asyncio.gather(
        *(workers.run_long_job(1, user_id, *NON_TERMINATING_JOB) for user_id in (1, 2)), return_exceptions=True
    )
    await workers.run_system_job(os.getpid)  # gives the first job time to start
    workers.close()
    assert all("shutting down" in str(error) for error in await jobs)
    assert wait([child.sentinel], 60)


@pytest.mark.parametrize("is_started", [False, True])
async def test_close_rejects_job_submitted_just_before_it(create_pools, is_started):
    workers = create_pools(1)
    if is_started:
        await workers.run_system_job(os.getpid)
    job = asyncio.create_task(workers.run_system_job(time.sleep, 3_600))
    await asyncio.sleep(0)
    workers.close()
    with pytest.raises(UserError, match="shutting down"):
        await job


async def test_one_user_cannot_block_priority_pool(create_pools):
    workers = create_pools(1, cpu_limit_seconds=3_600)
    blocking_jobs = [asyncio.create_task(workers.run_priority_job(1, time.sleep, 3_600)) for _ in range(3)]
    await asyncio.sleep(0)
    assert await workers.run_priority_job(2, abs, -2) == 2 and not any(job.done() for job in blocking_jobs)
    for job in blocking_jobs:
        job.cancel()
    await asyncio.wait(blocking_jobs)


async def test_limiter_bounds_concurrency_and_releases_slots_after_timeout():
    running, peak_count, finish_event = set(), 0, asyncio.Event()

    async def run_task(limiter, task_id, body):
        nonlocal peak_count
        async with limiter.acquire_slot():
            running.add(task_id)
            peak_count = max(peak_count, len(running))
            await body()
            running.remove(task_id)

    limiter = ConcurrencyLimiter(3, timeout_seconds=600)
    await asyncio.gather(*(run_task(limiter, index, partial(asyncio.sleep, 0)) for index in range(20)))
    assert peak_count == 3
    limiter = ConcurrencyLimiter(3, timeout_seconds=0.01)
    slow_tasks = asyncio.gather(*(run_task(limiter, index, finish_event.wait) for index in range(7)))
    await asyncio.sleep(0)
    await run_task(limiter, "quick", partial(asyncio.sleep, 0))
    assert running == set(range(7))
    finish_event.set()
    await slow_tasks
