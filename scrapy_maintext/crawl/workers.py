"""Worker processes that run one job at a time, so that a fatal page costs only itself."""

from __future__ import annotations

import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar

from ..errors import LimitError, MainTextError
from ..garbage import collect_less_often

T = TypeVar("T")

_START_TIMEOUT = 120  # Seconds.
_WORK_TO_JUDGE_BY = 3  # Seconds. Starting the workers takes about one.
_DATA_PAGES = 5  # A column of /proc/self/statm.


class WorkerError(MainTextError):
    """A worker died, or its job raised an error that is no fault of the input."""


class _DeathError(WorkerError):
    """That is how a library in C or Rust meets a lack of memory."""


class _OutOfMemoryError(WorkerError):
    pass


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Load:
    """Whether jobs take most of this process's time, so that workers would help."""

    def __init__(self) -> None:
        self.is_high = False
        self._since, self._busy = time.monotonic(), 0.0

    def timed(self, job: Callable[[], T]) -> T:
        start = time.monotonic()
        try:
            return job()
        finally:
            now = time.monotonic()
            self._busy += now - start
            if self._busy >= _WORK_TO_JUDGE_BY:
                self.is_high = 2 * self._busy > now - self._since
                self._since, self._busy = now, 0.0


class WorkerPool:
    def __init__(self, size: int, timeout: float, prepare: Callable[[], None]) -> None:
        """Each worker calls *prepare* when it starts, which does not count against its first job's time."""
        self._timeout = timeout
        self._workers = [_Worker(prepare) for _ in range(size)]
        self._idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)
        # A thread waits on each worker, which suits every kind of event loop, and none.
        self._threads = ThreadPoolExecutor(size, "maintext", _leave_interrupts_to_main_thread)

    def start(self) -> list[Future[None]]:
        """Start every worker now, and not at its first job, so that a failure shows at once."""
        return [self._threads.submit(worker.start) for worker in self._workers]

    def submit(self, function: Callable[..., T], *arguments: Any, megabytes: int | None = None) -> Future[T]:
        """The job may take so many more *megabytes* than its worker has at its start."""
        return self._threads.submit(self._run, function, arguments, megabytes)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.kill()

    def _run(self, function: Callable[..., T], arguments: tuple[Any, ...], megabytes: int | None) -> T:
        worker = self._idle.get()
        try:
            result: T = worker.run(_capped, (megabytes, function, *arguments), self._timeout)
            return result
        except (_DeathError, _OutOfMemoryError):
            if megabytes is None:
                raise
            worker.kill()
            raise LimitError(f"the document needs over {megabytes:,} MB of memory, or is damaged") from None
        finally:
            self._idle.put(worker)


class _Worker:
    def __init__(self, prepare: Callable[[], None]) -> None:
        self._prepare = prepare
        self._process: Any = None
        self._pipe: Connection
        self._lifeline: Connection

    def start(self) -> None:
        # Unlike multiprocessing's, loky's processes do not run the parent's main script again.
        from loky.backend import get_context

        context = get_context("loky")
        (self._pipe, their_pipe), (their_lifeline, self._lifeline) = context.Pipe(), context.Pipe(duplex=False)
        process = context.Process(target=_serve, args=(their_pipe, their_lifeline), daemon=True)
        try:
            process.start()
        except (AssertionError, OSError) as error:  # A daemonic process may have no children.
            raise WorkerError(f"cannot start a worker process: {error}. Set MAINTEXT_WORKERS to 0.") from None
        finally:
            their_pipe.close()
            their_lifeline.close()
        self._process = process
        self._call(self._prepare, (), _START_TIMEOUT)

    def run(self, function: Callable[..., Any], arguments: tuple[Any, ...], timeout: float) -> Any:
        if self._process is None or not self._process.is_alive():
            self.start()
        return self._call(function, arguments, timeout)

    def kill(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            if process.is_alive():
                with suppress(ProcessLookupError):
                    os.kill(process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
            process.join()

    def _call(self, function: Callable[..., Any], arguments: tuple[Any, ...], timeout: float) -> Any:
        with self._killed_after(timeout) as is_late:
            try:
                self._pipe.send((function, arguments))
                result, error = self._pipe.recv()
            except (EOFError, OSError):
                self.kill()
                if is_late.is_set():
                    raise LimitError.past("timeout", timeout, "seconds") from None
                raise _DeathError("the worker process died") from None
        if error:
            raise error
        return result

    @contextmanager
    def _killed_after(self, timeout: float) -> Iterator[threading.Event]:
        """Sending a large page to a stopped worker blocks too, and only its death ends that."""
        is_late = threading.Event()

        def kill() -> None:
            is_late.set()
            self.kill()

        timer = threading.Timer(timeout, kill)
        timer.daemon = True
        timer.start()
        try:
            yield is_late
        finally:
            timer.cancel()
            timer.join()


def _leave_interrupts_to_main_thread() -> None:
    """A worker inherits this, so Ctrl-C cannot reach it even while it starts."""
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def _serve(pipe: Connection, lifeline: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_less_often()
    threading.Thread(target=_exit_with, args=(lifeline,), daemon=True).start()
    try:
        while True:
            function, arguments = pipe.recv()
            try:
                reply: tuple[Any, Exception | None] = function(*arguments), None
            except MainTextError as error:
                reply = None, error
            except Exception as error:  # It may not survive pickling.
                reply = None, WorkerError(f"{type(error).__name__}: {error}")
            pipe.send(reply)
    except (EOFError, OSError):
        return


def _capped(megabytes: int | None, function: Callable[..., T], *arguments: Any) -> T:
    """Only Linux enforces such a cap."""
    if megabytes is None or sys.platform != "linux":
        return function(*arguments)
    import resource

    usual, highest = resource.getrlimit(resource.RLIMIT_DATA)
    taken = int(Path("/proc/self/statm").read_text().split()[_DATA_PAGES]) * resource.getpagesize()
    cap = taken + megabytes * 2**20
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_DATA, (cap if usual == resource.RLIM_INFINITY else min(cap, usual), highest))
    try:
        return function(*arguments)
    except MemoryError:
        raise _OutOfMemoryError from None
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, (usual, highest))


def _exit_with(lifeline: Connection) -> None:
    """Nothing is ever sent on it. It closes when the parent ends, however that happens."""
    with suppress(EOFError, OSError):
        lifeline.recv()
    os._exit(1)
