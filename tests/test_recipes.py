"""The code in docs/switching.md, as it stands there."""

import re
from types import SimpleNamespace

import pandas as pd
from conftest import TESTS
from samples import TEXT, TITLE, URL, page
from scrapy.http import HtmlResponse

PANDAS, ZYTE = re.findall(r"```python\n(.*?)```", (TESTS.parent / "docs/switching.md").read_text("utf-8"), re.DOTALL)


def test_pandas():
    names = {"frame": pd.DataFrame({"url": [URL], "html": [page()]}, index=[7])}
    exec(PANDAS, names)
    assert names["frame"].loc[7, ["title", "text"]].tolist() == [TITLE, TEXT]


def test_zytes_item():
    names = {}
    exec(ZYTE, names)
    response = HtmlResponse(URL, body=page(head='<meta name="author" content="Petra Lindgrove">').encode())
    [item] = names["parse"](SimpleNamespace(settings={}), response)
    assert (item.headline, item.articleBody, item.authors[0].name) == (TITLE, TEXT, "Petra Lindgrove")
