import os
import signal
import subprocess
import time
from contextlib import closing
from functools import partial
from types import SimpleNamespace

import pytest
from samples import TEXT, page
from spiders import ADDON

from scrapy_maintext import MainTextError
from scrapy_maintext.crawl.workers import Load, WorkerPool, core_count

TREACHEROUS = {"MAINTEXT_WORKERS": 2, "MAINTEXT_ALGORITHM": "spiders.treacherous", **ADDON}


def living_members(group):
    rows = subprocess.run(["ps", "-A", "-o", "pgid=,stat="], capture_output=True, text=True).stdout.splitlines()
    return [row for row in map(str.split, rows) if row[0] == str(group) and not row[1].startswith("Z")]


def assert_group_ends(group):
    deadline = time.monotonic() + 30
    while living_members(group) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not living_members(group)


@pytest.mark.parametrize("loop", [{}, {"TWISTED_REACTOR": "twisted.internet.selectreactor.SelectReactor"}])
def test_workers_give_the_same_items(site, crawl, loop):
    urls = [site.add(f"/{n}", page(title=f"Pier story number {n}")) for n in range(12)]
    here = crawl("url_only", urls, **ADDON)
    there = crawl("url_only", urls, MAINTEXT_WORKERS=2, **loop, **ADDON)
    assert there.by("url") == here.by("url")
    assert len(site.requests) == 24  # No worker ran the unguarded script again.


def test_a_fatal_page_costs_only_itself(site, crawl):
    names = ["die", "hang", "raise", *map(str, range(10))]
    done = crawl("url_only", [f"{site.url}/{name}" for name in names], MAINTEXT_TIMEOUT=6, **TREACHEROUS)
    assert {item["url"].rpartition("/")[2]: item["text"] for item in done.items} == {
        name: TEXT * name.isdigit() for name in names
    }
    for cause in "the worker process died", "MAINTEXT_TIMEOUT", "a fault in the algorithm":
        assert cause in done.log


@pytest.mark.skipif(core_count() == 1, reason="workers need a second core")
def test_workers_start_by_themselves_once_extraction_holds_the_crawl_back(site, crawl):
    urls = [site.add(f"/{n}", page()) for n in range(12)]
    settings = {"MAINTEXT_ALGORITHM": "spiders.laborious", "DOWNLOAD_DELAY": 0.3}
    done = crawl("url_only", urls, MAINTEXT_WORKERS="Auto", **settings, **ADDON)
    assert [item["text"] for item in done.items] == [TEXT] * 12
    assert 2 <= done.log.count("Without a worker") < 8


@pytest.mark.parametrize(("pause", "is_high"), [(0.5, True), (1.5, False)])
def test_the_load_is_high_when_jobs_take_most_of_the_time(monkeypatch, pause, is_high):
    clock = [0.0]
    monkeypatch.setattr("scrapy_maintext.crawl.workers.time", SimpleNamespace(monotonic=lambda: sum(clock)))
    load = Load()
    for _ in range(3):
        assert not load.is_high
        clock.append(pause)
        load.timed(partial(clock.append, 1))
    assert load.is_high == is_high


def test_a_stopped_worker_is_replaced_even_while_a_page_is_sent_to_it():
    with closing(WorkerPool(1, 2, os.getpid)) as pool:
        os.kill(pool.submit(os.getpid).result(), signal.SIGSTOP)
        with pytest.raises(MainTextError, match="MAINTEXT_TIMEOUT"):
            pool.submit(len, bytes(20_000_000)).result(60)
        assert pool.submit(len, "four").result(60) == 4


def test_warming_up_is_not_within_a_pages_time():
    with closing(WorkerPool(1, 1, partial(time.sleep, 2))) as pool:
        assert pool.submit(len, "four").result(60) == 4


@pytest.mark.parametrize("workers", [0, 2])
def test_a_failed_page_is_freed_at_once(site, crawl, workers):
    """Scrapy stops downloading while large responses are alive, even in a cycle of references."""
    urls = [
        f"{site.url}/{number}/{name}" for number in range(3) for name in ("raise", "fine", "die" if workers else "ok")
    ]
    urls += [site.add(f"/{number}/big", page() * 9) for number in range(3)]
    settings = TREACHEROUS | {"MAINTEXT_WORKERS": workers, "MAINTEXT_MAX_SIZE": 5_000, "NO_GARBAGE_COLLECTION": True}
    done = crawl("url_only", urls, **settings)
    assert (len(done.items), done.alive) == (12, 0)


def test_one_interrupt_ends_the_crawl_cleanly(site, start_crawl):
    with start_crawl(
        "url_only", [f"{site.url}/{n}" for n in range(500)], DOWNLOAD_DELAY=0.05, **TREACHEROUS
    ) as process:
        next(line for line in process.stderr if line == "collected\n")
        os.killpg(process.pid, signal.SIGINT)
        log = process.stderr.read()
    assert "'finish_reason': 'shutdown'" in log
    assert "Traceback" not in log
    assert "maintext/failed" not in log
    assert_group_ends(process.pid)


def test_no_worker_outlives_its_parent(site, start_crawl):
    with start_crawl("url_only", [f"{site.url}/hang", f"{site.url}/1", f"{site.url}/2"], **TREACHEROUS) as process:
        next(line for line in process.stderr if line == "collected\n")
        assert len(living_members(process.pid)) >= 3
        process.kill()
    assert_group_ends(process.pid)
