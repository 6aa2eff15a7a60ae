"""From the ledger's rows to their fates."""

import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrapy_maintext.history.database import Database
from scrapy_maintext.history.sketches import sketch_of
from scrapy_maintext.history.versions import Version
from scrapy_maintext.sites.ledger import Ledger, Way
from scrapy_maintext.sites.ledger.rows import Answer, Outcome, Row
from scrapy_maintext.sites.ledger.settle import settle

SITE = "https://coast.example/"


def version(body, size=3_000, title=None, text=None, **more):
    """Each letter of *text* stands for some sentences of its own. A shorter version has the first of them."""
    sentences = [f"This is sentence {at} of part {part}." for part in text or [body] for at in range(size // 150)]
    return Version(f"{body} {title}", body, size, title or f"On {body}", sketch=sketch_of(" ".join(sentences)), **more)


def shows(name, shown, kept=None, **more):
    return Row(SITE + name, Answer(Outcome.ARTICLE, shown=shown), kept, **more)


def answers(name, outcome, kept=None, target=None, **more):
    return Row(SITE + name, Answer(outcome, "why", target and SITE + target), kept, **more)


def fates(rows, is_whole=True, **named):
    rulings = settle(rows, is_whole=is_whole, **named).rulings
    return {
        row.url.removeprefix(SITE): f"{fate} {(of or '').removeprefix(SITE)}".strip() for row, fate, _, of in rulings
    }


A, B, C = version("a"), version("b"), version("c")
SHORT, NOTICE = version("s", 600), version("x", text="nmx")
MOVED, REDIRECTED, MISSING, FAILED = Outcome.MOVED, Outcome.REDIRECTED, Outcome.MISSING, Outcome.FAILED
CASES = {
    "plain": ([shows("a", A), shows("b", B, B), shows("c", C, version("old"))], ["new", "same", "changed"]),
    "dead link": ([answers("a", MISSING), answers("b", MISSING, B)], ["failed", "gone"]),
    "filtered": ([answers("a", Outcome.UNWANTED, A), Row(SITE + "b", kept=B)], ["dropped", "skipped"]),
    "cut to a teaser": ([shows("a", version("x", 900, "On a", "a"), A)], ["held"]),
    "paywalled": ([shows("a", version("x", 2_500, "On a", is_paywalled=True), A)], ["held"]),
    "paywalled all along": ([shows("a", version("x", 2_500, "On a", is_paywalled=True), version("a", is_paywalled=True))], ["changed"]),
    "all halved": ([shows(each, version(each * 2, 1_800, f"On {each}", each), version(each)) for each in "abc"], ["held"] * 3),
    "cut by two fifths": ([shows("a", version("x", 1_800, text="a"), A)], ["changed"]),
    "replaced by a far shorter text": ([shows("a", version("x", 1_800), A)], ["held"]),
    "replaced by one as long": ([shows("a", version("x", 2_700), A)], ["changed"]),
    "notices that differ": ([shows("a", version("x", text="nmx"), A), shows("b", version("y", text="nmy"), B)], ["held", "held"]),
    "copies rewritten alike": ([shows("a", version("x", text="nmx"), A), shows("b", version("y", text="nmy"), version("aa", text="a"))], ["changed", "changed"]),
    "shifted": ([shows("0", version("x", 300), SHORT), shows("1", SHORT, A), shows("2", A)], ["changed", "changed", "new"]),
    "shifted onto a page that is lost": ([shows("0", B, SHORT), shows("1", SHORT, A)], ["changed", "changed"]),
    "shifted onto a page that fails": ([shows("0", B, SHORT), shows("1", SHORT, A), answers("2", FAILED)], ["held", "held", "failed"]),
    "shifted past a page that fails": ([shows("0", SHORT, A), answers("1", FAILED, B), shows("2", B, C), shows("3", C, version("d")), shows("4", version("d"))], ["held", "failed", "held", "held", "dropped 3"]),
    "a notice that another shows already": ([shows("a", NOTICE, NOTICE), shows("b", version("y", text="nmy"), B)], ["same", "held"]),
    "alike before there were sketches": ([shows(name, version(name * 2, text="ab", title="T"), Version(name, name, 3_000, "T")) for name in "abc"], ["changed"] * 3),
    "taken over": ([shows(name, version(name * 2), version(name)) for name in "abc"], ["held"] * 3),
    "parked": ([*(answers(name, MOVED, version(name), "sale") for name in "abc"), shows("sale", NOTICE)], [*["held sale"] * 3, "dropped"]),
    "accepted as gone earlier": ([answers("a", Outcome.NO_ARTICLE, A, is_gone=True)], ["gone"]),
    "back beside its Markdown": ([shows("a", version("x", title="On a"), was_withdrawn=True), shows("a.md", A, A)], ["new", "gone a"]),
    "shifted off a listing": ([answers("0", Outcome.NO_ARTICLE, A), shows("1", A, B)], ["gone 1", "changed"]),
    "moved to the archive": ([shows("latest", SHORT, A), shows("1", A)], ["changed", "new"]),
    "cut, with a copy of long standing": ([shows("a", SHORT, A), shows("z", A, is_fresh=False)], ["held", "dropped a"]),
    "cut, with a new copy that names it": ([shows("a", SHORT, A), shows("z", version("a", canonical=SITE + "a"))], ["held", "dropped a"]),
    "cut, while an archive shows it": ([shows("a", SHORT, A), shows("z", version("a", is_borrowed=True))], ["held", "dropped a"]),
    "cut, beside its like": ([shows("v1", SHORT, A), shows("v2", version("aa", text="a"), version("aa", text="a"))], ["held", "same"]),
    "renamed and edited": ([answers("a", MISSING, A), shows("z", version("x", 3_300, text="a"))], ["gone z", "new"]),
    "new where one was gone": ([shows("a", SHORT, A, is_gone=True)], ["changed"]),
    "given before its better": ([shows("aa", A, is_given=True), shows("z", A)], ["new", "dropped aa"]),
    "withdrawn earlier": ([answers("a", MISSING, was_withdrawn=True)], ["dropped"]),
    "always partial": ([shows("a", version("a", is_partial=True), A)], ["same"]),
    "migrated": ([shows("a", A, Version(A.digest, None)), shows("b", B, Version("", None))], ["same", "changed"]),
    "one notice": ([shows("a", C, A), shows("b", C, B), shows("new", C)], ["held", "held", "dropped a"]),
    "shortest copy": ([shows("aa", A), shows("z", A)], ["dropped z", "new"]),
    "known copy": ([shows("aa", A, A), shows("z", A)], ["same", "dropped aa"]),
    "edited twin": ([shows("aa", B, A), shows("z", B)], ["changed", "dropped aa"]),
    "canonical copy": ([shows("aa", A), shows("z", version("a", canonical=SITE + "aa"), A)], ["new", "gone aa"]),
    "archive": ([shows("aa", A), shows("z", version("a", is_borrowed=True))], ["new", "dropped aa"]),
    "page of a story": ([shows("aa", version("ab", parts=["a", "b"])), shows("z", A)], ["new", "dropped aa"]),
    "copy of a failing one": ([answers("a", FAILED, A), shows("z", A)], ["failed", "dropped a"]),
    "rest of a failing story": ([answers("a", FAILED, version("abc", parts="abc")), shows("z", version("bc", parts="bc"))], ["failed", "dropped a"]),
    "shows another": ([shows("a", B, A), shows("bb", B, B)], ["held bb", "same"]),
    "moved and rewritten": ([answers("a", MOVED, A, "b"), shows("b", B)], ["gone b", "new"]),
    "sent elsewhere for now": ([answers("a", REDIRECTED, A, "b"), shows("b", B)], ["held b", "new"]),
    "moved twice": ([answers("a", MOVED, A, "b"), answers("b", MOVED, None, "c"), shows("c", A)], ["gone c", "dropped c", "new"]),
    "moved to a copy": ([answers("a", MOVED, A, "bb"), shows("bb", A), shows("c", A)], ["gone c", "dropped c", "new"]),
    "moved to nothing": ([answers("a", MOVED, A, "b"), answers("b", MISSING)], ["gone", "failed"]),
    "sent to nothing": ([answers("a", REDIRECTED, A, "b"), answers("b", MISSING)], ["failed b", "failed"]),
    "moved away": ([answers("a", MOVED, A, "b")], ["held b"]),
    "moved in a circle": ([answers("a", MOVED, A, "a")], ["held a"]),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_fates(name):
    rows, wanted = CASES[name]
    assert list(fates(rows).values()) == wanted


def test_force_accepts_and_judges_copies_afresh():
    rows = [shows("aa", A, A), shows("z", A), shows("b", version("x", 10), B), answers("c", Outcome.NO_ARTICLE, C)]
    assert list(fates(rows, is_forced=True).values()) == ["gone z", "new", "changed", "gone"]


def test_only_what_is_accepted_gets_past_a_broken_site():
    rows = [shows(name, version(name * 2, 300), version(name)) for name in "abcde"]
    assert list(fates(rows, accepts=lambda url: url.endswith("/a")).values()) == ["changed", *["held"] * 4]
    assert not settle(rows, is_whole=True, accepts=lambda url: True).broken


def test_what_a_stream_has_given_is_not_held_for_its_broken_site():
    rows = [answers(name, MISSING, version(name)) for name in "abc"]
    rows += [shows(name, version(name * 2, text=name), version(name), is_given=name == "x") for name in "xy"]
    assert list(fates(rows).values())[3:] == ["changed", "held"]


@pytest.mark.parametrize("trouble", [FAILED, Outcome.NO_ARTICLE])
def test_earlier_troubles_do_not_break_a_site(trouble):
    rows = [answers(name, trouble, version(name), was_troubled=name != "a") for name in "abcd"]
    assert not settle(rows, is_whole=True).broken


def test_articles_that_have_recovered_count_for_their_site():
    rows = [answers(name, MISSING, version(name)) for name in "abc"]
    rows += [shows(name, version(name), version(name), was_troubled=True) for name in "xyz"]
    assert not settle(rows, is_whole=True).broken


def test_sitemaps_that_answer_do_not_outweigh_pages_that_fail():
    lists = [Row(f"{SITE}{at}.xml", Answer(Outcome.NO_ARTICLE, "list")) for at in range(9)]
    assert settle([*lists, *(answers(name, FAILED) for name in "abc")], is_whole=True).broken


def test_copies_may_be_wanted():
    assert set(fates([shows("a", A), shows("b", A)], drops_copies=False).values()) == {"new"}


@pytest.mark.parametrize(("troubled", "sound", "is_broken"), [(2, 0, False), (3, 0, True), (3, 3, False), (4, 3, True)])
@pytest.mark.parametrize("trouble", [MISSING, FAILED, Outcome.NO_ARTICLE, MOVED])
def test_a_site_is_broken_by_over_half_and_at_least_three(troubled, sound, is_broken, trouble):
    rows = [answers(f"t{at}", trouble, version(f"t{at}"), "home" * (trouble == MOVED)) for at in range(troubled)]
    rows += [shows(f"s{at}", version(f"s{at}"), version(f"s{at}")) for at in range(sound)]
    rows += [shows("home", A), answers("old", MISSING, B, is_gone=True), Row(SITE + "unreached", kept=C)]
    assert settle(rows, is_whole=True).broken.keys() == ({"coast.example"} if is_broken else set())


@pytest.mark.parametrize("outcome", [MISSING, MOVED])
def test_a_site_whose_every_article_has_moved_is_not(outcome):
    rows = [answers(name, outcome, version(name), f"new/{name}" * (outcome == MOVED)) for name in "abcd"]
    assert not settle(rows + [shows(f"new/{name}", version(name)) for name in "abcd"], is_whole=True).broken


@given(st.lists(st.sampled_from(list(CASES)), min_size=1, max_size=3), st.randoms())
def test_the_order_of_the_rows_is_no_matter(names, random):
    rows = list({row.url: row for name in names for row in CASES[name][0]}.values())
    shuffled = random.sample(rows, len(rows))
    assert [each.split()[0] for _, each in sorted(fates(shuffled).items())] == [
        each.split()[0] for _, each in sorted(fates(rows).items())
    ]


def test_a_run_may_have_more_starts_than_a_query_has_parameters():
    starts = [f"https://a.example/{number}" for number in range(200)]
    with closing(Database(None)) as database:
        ledger = Ledger(database)
        database._connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 100)
        ledger.start_run(starts, "plan")
        ledger.meet(starts[-1], starts[-1], Way.NONE)
        ledger.forget_unmet()
        assert [row.url for row in ledger.rows()] == starts[-1:]
