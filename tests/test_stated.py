"""What a user states of a site: entries with a path, where its fields stand, its order of dates and its kinds."""

import pytest
from samples import POSTS, STORY, TEXT, THREAD, TITLE, URL, page

from scrapy_maintext import OptionError, extract
from scrapy_maintext.settings import SiteOptions, read_settings

ENTRIES = {
    "example.com": {"threshold": 0.1, "remove": ".promo"},
    "www.example.com": {"threshold": 0.2},
    "https://Example.com/forum/": {"min_length": 1},
    "example.com/forum/old": 0.3,
    "example.com/caf%C3%A9/": {"remove": None},
    "example.com/index.php?topic=": {"min_length": 2},
    "example.org/docs/": {"min_length": 3},
}


@pytest.mark.parametrize(
    ("address", "threshold", "min_length", "removes"),
    [
        ("example.com/news/forum/", 0.1, 0, True),
        ("example.com/forum/7?page=2", 0.1, 1, True),
        ("example.com/forum", 0.1, 1, True),
        ("example.com/forums", 0.1, 0, True),
        ("example.com/forum/old/7", 0.3, 0, True),
        ("m.example.com:8080/forum/7", 0.1, 1, True),
        ("www.example.com/forum/7", 0.2, 1, False),
        ("example.com/café/7", 0.1, 0, False),
        ("example.com/index.php?topic=7", 0.1, 2, True),
        ("example.com/index.php?board=7", 0.1, 0, True),
        ("example.org/docs/a", 0.9, 3, False),
        ("example.org/", 0.9, 0, False),
    ],
)
def test_the_longest_path_adds_to_its_domains_entry(address, threshold, min_length, removes):
    domains = read_settings({"MAINTEXT_DOMAINS": ENTRIES, "MAINTEXT_THRESHOLD": 0.9}).domains
    options = domains.for_url(f"https://{address}")
    assert (options.threshold, options.min_length, bool(options.remove)) == (threshold, min_length, removes)
    assert SiteOptions(domains.default, domains.entries()).for_url(f"https://{address}") == options


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ({"/forum/": {}}, "not a domain"),
        ({"example.com/forum/*": {}}, "not a domain"),
        ({"example.com/a/": {}, "http://example.com/a/": {}}, "another entry"),
        ({"example.com/a/": {"select": "p["}}, "bad selector"),
    ],
)
def test_a_bad_entry_is_named(entries, cause):
    with pytest.raises(OptionError, match=f"MAINTEXT_DOMAINS.*{cause}"):
        read_settings({"MAINTEXT_DOMAINS": entries})


@pytest.mark.parametrize(
    ("listing", "left"),
    [
        ('<div class="line">open(<a>gate</a>);</div><div class="ttc"><div>A gate</div></div><div class="line">  done();</div>', "open(gate);\n  done();"),
        ('<code><span class="ttc">$ </span>ls\n<span class="ttc">$ </span>  pwd</code>', "ls\n  pwd"),
        ('<code class="ttc">ls</code>', None),
    ],
)  # fmt: skip
def test_remove_works_within_a_listing_of_code(listing, left):
    article = extract(page(f"{STORY}<pre>{listing}</pre>"), URL, select=".story", remove=".ttc")
    assert article.text == (f"{TEXT}\n\n{left}" if left else TEXT)
    assert article.markdown == (f"{TEXT}\n\n```\n{left}\n```" if left else TEXT)
    assert "A gate" not in article.html
