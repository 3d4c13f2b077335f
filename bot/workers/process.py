"""A worker process that enforces time and memory limits on each job."""

import asyncio
import faulthandler
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import partial
from time import perf_counter

from rules.errors import UserError

CPU_LIMIT_SECONDS = 15.0  # CPU time, so that host load does not affect which jobs are rejected
WALL_CLOCK_FACTOR = 8  # wall-clock limit as a multiple of the CPU limit: for blocked jobs, and for Windows
MEMORY_LIMIT_MB = 500
_SHUTDOWN_MESSAGE = "I am shutting down, so that was not done. Try again in a minute."


class ResourceLimitError(UserError):
    def __init__(self, limit: str) -> None:
        super().__init__(
            f"That needs more than {limit}, my limit for one job, so I stopped it and nothing has changed. "
            "Try fewer rounds, units or attacks, or smaller dice."
        )


class WorkerProcess:
    """A subprocess that runs one job at a time. It starts lazily and restarts if it dies."""

    def __init__(self, cpu_limit_seconds: float = CPU_LIMIT_SECONDS) -> None:
        self._cpu_limit_seconds = cpu_limit_seconds
        self._pool: ProcessPoolExecutor | None = None
        self._is_closed = False

    async def run_job[**P, T](self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Call `function` in the subprocess and return its result. Raise `ResourceLimitError` if it exceeds a limit."""
        job = partial(_run_with_time_limits, self._cpu_limit_seconds, partial(function, *args, **kwargs))
        try:
            return await self._attempt_job(job)
        except BrokenProcessPool:
            return await self._attempt_job(job)  # jobs are pure, so retrying in a new process is safe

    async def _attempt_job[T](self, job: Callable[[], T]) -> T:
        if self._is_closed:
            raise UserError(_SHUTDOWN_MESSAGE)
        loop, start_time = asyncio.get_running_loop(), None
        try:
            if not (pool := self._pool):
                # Forking a process that has threads is unsafe, and aiosqlite has them.
                pool = self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _initialize_worker)
                await loop.run_in_executor(pool, os.getpid)  # keeps start-up out of the job's measured time
                return await self._attempt_job(job)
            start_time = perf_counter()
            return await loop.run_in_executor(pool, job)
        except MemoryError:
            self._kill_process()
            raise ResourceLimitError(f"{MEMORY_LIMIT_MB} MB of memory") from None
        except BrokenProcessPool:
            self._kill_process()
            if start_time and perf_counter() - start_time >= self._cpu_limit_seconds:
                raise ResourceLimitError(f"{self._cpu_limit_seconds:g} seconds") from None
            raise
        except asyncio.CancelledError:
            self._kill_process()
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            # The caller was not cancelled: `close` cancelled a job that the process had not yet received.
            raise UserError(_SHUTDOWN_MESSAGE) from None

    def close(self) -> None:
        self._is_closed = True
        self._kill_process()

    def _kill_process(self) -> None:
        if self._pool:
            self._pool.kill_workers()
        self._pool = None


def _run_with_time_limits[T](cpu_limit_seconds: float, job: Callable[[], T]) -> T:
    """Run `job` under CPU and wall-clock timers. Neither needs the GIL to end the process, so both also stop C code."""
    faulthandler.dump_traceback_later(cpu_limit_seconds * WALL_CLOCK_FACTOR, exit=True)
    _set_cpu_timer(cpu_limit_seconds)
    try:
        return job()
    except Exception as error:
        if _is_picklable(error):
            raise
        # An exception that the parent cannot unpickle would break the pool. The traceback text includes the cause.
        raise RuntimeError(f"The job raised {type(error).__qualname__}, which cannot be pickled") from error
    finally:
        _set_cpu_timer(0)
        faulthandler.cancel_dump_traceback_later()


def _is_picklable(error: Exception) -> bool:
    """Return whether `error` can be both pickled and unpickled."""
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        return False
    return True


def _set_cpu_timer(seconds: float) -> None:
    """Terminate this process after `seconds` of CPU time, or cancel the timer if it is 0. No effect on Windows."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _initialize_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent process handles Ctrl+C
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    if sys.platform != "win32":
        import resource

        os.nice(10)
        with suppress(ValueError):  # the hard limit is lower, or the platform does not support it
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT_MB * 1_000_000,) * 2)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
