from datetime import date

import pytest
from babel.dates import format_date
from hypothesis import given
from hypothesis import strategies as st

from scrapy_maintext.text.dates import dates_in

LOCALES = """af ar az be bg bn bs ca cs cy da de de-AT de-CH el en-AU en-CA en-GB en-IN en-US es es-MX et eu fa fi fil fr
fr-CA ga gl gu he hi hr hu hy id is it ja ka kk km kn ko lt lv mk ml mr ms my nb ne nl pa pl pt pt-PT ro ru si sk sl sq
sr sr-Latn sv sw ta te th tr uk ur uz vi zh zh-Hant""".split()  # noqa: SIM905


def readings(text, language):
    return [each.readings for each in dates_in(text, language)]


@pytest.mark.parametrize("language", LOCALES)
def test_a_date_in_each_form_of_a_locale_reads_back(language):
    for month in range(1, 13):
        day = date(2010 + month, month, 2 * month + 3)
        for form in "short", "medium", "long", "full":
            text = format_date(day, form, locale=language.replace("-", "_"))
            assert readings(text, language) == [[day]], text


@given(st.dates(date(1995, 1, 1), date(2049, 12, 31)), st.sampled_from(["de", "en-US", "he", "ja", "lv", "tr", "ar"]))
def test_any_day_reads_back_amid_a_line(day, language):
    assert readings(f"· {format_date(day, 'long', locale=language.replace('-', '_'))} · 10:30", language) == [[day]]


@pytest.mark.parametrize(
    ("text", "language"),
    [("15 NİSAN 2024", "tr"), ("24/04/15", "ko"), ("April 15th, 2024", None), ("15\u200f/4\u200f/2024", "ar")],
)
def test_spellings_that_no_pattern_has(text, language):
    assert readings(text, language) == [[date(2024, 4, 15)]]


@pytest.mark.parametrize("text", ["Python 3.11.12", "/files/10/11/12/a", "10.1.1.12", "March 2024", "1-2-3"])
def test_what_is_no_date(text):
    assert readings(text, "en-GB") == []
