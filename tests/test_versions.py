"""What counts as a change, and how much two texts share."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrapy_maintext.history.addresses import is_at_or_under, key_of, lasting_address
from scrapy_maintext.history.sketches import share_in, sketch_of
from scrapy_maintext.history.versions import meaning_of

SITE = "https://coast.example"


def text_of(numbers):
    return " ".join(f"The plank with the number {number} is sound." for number in numbers)


@given(st.integers(0, 10**6), st.integers(1, 2_000))
def test_a_text_is_all_in_itself_and_none_in_another(first, count):
    own, other = (sketch_of(text_of(range(start, start + count))) for start in (first, first + count))
    assert (share_in(own, own), share_in(own, other) < 0.2 or count < 6) == (1, True)


def test_a_sketch_tells_the_share_of_a_long_text_in_a_part_of_it():
    shares = [
        share_in(sketch_of(text_of(range(first, first + 1_000))), sketch_of(text_of(range(first, first + 300))))
        for first in range(0, 50_000, 1_000)
    ]
    assert sum(shares) / len(shares) == pytest.approx(0.3, abs=0.05)


def test_a_part_of_a_long_text_is_all_in_it():
    assert share_in(sketch_of(text_of(range(300))), sketch_of(text_of(range(1_000)))) == 1


@pytest.mark.parametrize(
    ("path", "lasting"),
    [
        ("/plan.gif?Expires=18&Signature=s1&Key-Pair-Id=K", "/plan.gif"),
        ("/plan?X-Amz-Date=1&w=640&X-Amz-Signature=ab#top", "/plan?w=640#top"),
        ("/plan.png?jwt=abc", "/plan.png"),
        ("/story?id=7&utm_source=feed", "/story?id=7"),
        ("/file.php?token=abc", None),
        ("/legal?policy=privacy&is=new", None),
        ("/chart.png?series=tides", None),
    ],
)
def test_only_what_signs_or_tracks_is_left_out_of_an_address(path, lasting):
    assert lasting_address(SITE + path) == SITE + (lasting or path)


@pytest.mark.parametrize(
    ("line", "kind", "is_change"),
    [
        ("[The plan](https://coast.example/plan?id=3\\&utm_id={})", "article", False),
        ("[The plan](https://coast.example/plan?id={})", "article", True),
        ("gate.jpg (81 KiB) Viewed {} times", "forum", False),
        ("gate.jpg (81 KB, {} views)", "forum", False),
        ("Take it {} times", "forum", True),
        ("I have 16 GB and {} cores", "forum", True),
        ("The installer (5 MB), version {}", "documentation", True),
    ],
)
def test_what_is_a_change(line, kind, is_change):
    first, second = (meaning_of({"markdown": line.format(number), "kind": kind}) for number in (3, 4))
    assert (first != second) == is_change


@pytest.mark.parametrize(("path", "holds"), [("/a", True), ("/a/b", True), ("/a?page=2", True), ("/ab", False)])
def test_an_address_covers_those_under_it(path, holds):
    assert is_at_or_under(SITE + path, key_of(f"{SITE}/a")) == holds
