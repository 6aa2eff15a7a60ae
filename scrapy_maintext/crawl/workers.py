"""Worker processes that run one job at a time, so that a fatal page costs only itself."""

from __future__ import annotations

import os
import queue
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from ..errors import LimitError, MainTextError

T = TypeVar("T")


class WorkerError(MainTextError):
    """A worker died, or its job raised an error that is no fault of the input."""


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class WorkerPool:
    def __init__(self, size: int, timeout: float) -> None:
        self._timeout = timeout
        self._workers = [_Worker() for _ in range(size)]
        self._idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)
        # A thread waits on each worker, which suits every kind of event loop, and none.
        self._threads = ThreadPoolExecutor(size, "maintext", _leave_interrupts_to_main_thread)

    def submit(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        return self._threads.submit(self._run, function, arguments)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.kill()

    def _run(self, function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
        worker = self._idle.get()
        try:
            result: T = worker.run(function, arguments, self._timeout)
            return result
        finally:
            self._idle.put(worker)


class _Worker:
    def __init__(self) -> None:
        self._process: Any = None
        self._pipe: Connection

    def run(self, function: Callable[..., Any], arguments: tuple[Any, ...], timeout: float) -> Any:
        try:
            if self._process is None or not self._process.is_alive():
                self._start()
            self._pipe.send((function, arguments))
            if not self._pipe.poll(timeout):
                self.kill()
                raise LimitError.past("timeout", timeout, "seconds")
            result, error = self._pipe.recv()
        except (EOFError, OSError):
            self.kill()
            raise WorkerError("the worker process died") from None
        if error:
            raise error
        return result

    def kill(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            if process.is_alive():
                os.kill(process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
            process.join()

    def _start(self) -> None:
        # Unlike multiprocessing's, loky's processes do not run the parent's main script again.
        from loky.backend import get_context

        context = get_context("loky")
        self._pipe, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs, os.getpid()), daemon=True)
        process.start()
        self._process = process
        theirs.close()
        self._pipe.recv()  # Start-up does not count against the first page's time.


def _leave_interrupts_to_main_thread() -> None:
    """A worker inherits this, so Ctrl-C cannot reach it even while it starts."""
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def _serve(pipe: Connection, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    from . import job  # noqa: F401

    try:
        pipe.send("ready")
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


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
