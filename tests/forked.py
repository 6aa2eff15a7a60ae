"""Runs `scrapy` or a script in a process that is forked from a warm one. So a test can afford many, and can kill them."""

import multiprocessing
import os
import runpy
import signal
import sys
import tempfile
import warnings
from pathlib import Path
from unittest import mock

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["warm"])


class Command:
    def __init__(self, *arguments, cwd=".", script=None, stdin=b"", proxy=None, before=None):
        """*before* is called in the new process."""
        self._folder = tempfile.TemporaryDirectory()
        self._streams = [Path(self._folder.name, name) for name in ("stdin", "stdout", "stderr")]
        for path, content in zip(self._streams, (stdin, b"", b""), strict=True):
            path.write_bytes(content)
        job = script, list(map(str, arguments)), os.path.abspath(cwd), proxy, before, self._streams
        self._process = _CONTEXT.Process(target=_run, args=job)
        with mock.patch.dict(os.environ, PYTHONPATH=str(Path(__file__).parent)):
            self._process.start()

    def send(self, stop):
        os.kill(self._process.pid, stop)

    def output_so_far(self):
        assert self._process.is_alive(), self.wait().said
        return self._streams[1].read_text("utf-8")

    def wait(self):
        self._process.join(120)
        self._process.kill()
        self.returncode = self._process.exitcode
        self.stdout, self.stderr = (path.read_bytes().decode() for path in self._streams[1:])
        self.said = self.stdout + self.stderr
        self._folder.cleanup()
        return self


def _run(script, arguments, cwd, proxy, before, streams):
    from scrapy.cmdline import execute
    from scrapy.exceptions import ScrapyDeprecationWarning

    os.chdir(cwd)
    sys.dont_write_bytecode = True  # A test may rewrite a module within the second.
    sys.path.insert(0, cwd)
    os.environ |= {"http_proxy": proxy, "no_proxy": ""} if proxy else {"no_proxy": "*"}
    os.environ["COLUMNS"] = "160"
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.stdin = streams[0].open(encoding="utf-8")
    for descriptor in 1, 2:
        os.dup2(os.open(streams[descriptor], os.O_WRONLY | os.O_APPEND), descriptor)
    sys.argv = [str(script or "scrapy"), *arguments]
    if before:
        before()
    if script:
        runpy.run_path(str(script), run_name="__main__")
    else:
        warnings.simplefilter("error", ScrapyDeprecationWarning)
        execute()
