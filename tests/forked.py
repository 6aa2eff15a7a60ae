"""Runs `scrapy` in a process that is forked from a warm one. So a test can afford many crawls, and can kill them."""

import multiprocessing
import os
import signal
import sys
import tempfile
import warnings
from pathlib import Path
from unittest import mock

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["warm"])


class Command:
    def __init__(self, *arguments, cwd, proxy=None, before=None):
        """*before* is called in the new process."""
        descriptor, self._log = tempfile.mkstemp()
        os.close(descriptor)
        self._process = _CONTEXT.Process(target=_run, args=(list(map(str, arguments)), cwd, proxy, before, self._log))
        with mock.patch.dict(os.environ, PYTHONPATH=str(Path(__file__).parent)):
            self._process.start()

    def send(self, stop):
        os.kill(self._process.pid, stop)

    def wait(self):
        self._process.join(120)
        self._process.kill()
        self.status, self.said = self._process.exitcode, Path(self._log).read_text("utf-8")
        os.unlink(self._log)
        return self


def _run(arguments, cwd, proxy, before, log):
    from scrapy.cmdline import execute
    from scrapy.exceptions import ScrapyDeprecationWarning

    os.chdir(cwd)
    sys.dont_write_bytecode = True  # A test may rewrite a module within the second.
    sys.path.insert(0, str(cwd))
    os.environ |= {"http_proxy": proxy, "no_proxy": ""} if proxy else {"no_proxy": "*"}
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for descriptor in 1, 2:
        os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), descriptor)
    warnings.simplefilter("error", ScrapyDeprecationWarning)
    if before:
        before()
    execute(["scrapy", *arguments])
