"""Bodies that are in an application's state, and not in the markup."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import PARAGRAPHS, STORY, TEXT, TITLE, URL, page, story

from scrapy_maintext import extract

OTHER = {"title": "Lifeboat called out", "slug": "lifeboat", "body": "".join(f"<p>{each}</p>" for each in story(1) * 2)}
BODIES = {
    "html": STORY,
    "rendered": {"rendered": STORY},
    "lines": "\n".join(PARAGRAPHS),
    "markdown": TEXT.replace("wooden deck", "**wooden deck**"),
    "strings": PARAGRAPHS,
    "portable text": [{"_type": "block", "children": [{"_type": "span", "text": each}]} for each in PARAGRAPHS],
    "editor.js": {"blocks": [{"type": "paragraph", "data": {"text": each}} for each in PARAGRAPHS]},
    "contentful": {
        "content": [{"nodeType": "paragraph", "content": [{"nodeType": "text", "value": each}]} for each in PARAGRAPHS]
    },
    "arc": [{"type": "text", "content": each} for each in PARAGRAPHS],
    "tagged": [["p", {}, each] for each in PARAGRAPHS],
    "own names": [{"absatz": each, "nummer": 1} for each in PARAGRAPHS],
}


def flattened(value, flat):
    flat.append(None)
    place = len(flat) - 1
    if isinstance(value, dict):
        value = {key: flattened(each, flat) for key, each in value.items()}
    flat[place] = [flattened(each, flat) for each in value] if isinstance(value, list) else value
    return place


def as_nuxt(state):
    flattened(state, flat := [["Reactive", 1]])
    return as_json(flat)


def as_json(state):
    return '<script type="application/json">' + json.dumps(state).replace("<", "\\u003c") + "</script>"


def as_flight(state):
    rows = f"1:I[7,[]]\n2:T2,é3:{json.dumps(['$', '$L1', None, state])}\n"
    return "".join(
        f"<script>self.__next_f.push({json.dumps([1, rows[at : at + 97]])})</script>" for at in range(0, len(rows), 97)
    )


WRAPPERS = {
    "json": as_json,
    "nuxt": as_nuxt,
    "flight": as_flight,
    "literal": lambda state: (
        f"<script>start(app, {{ids: [0, 2], at: new Date(1), no: void 0, data: {json.dumps(state)}}})</script>"
    ),
    "quoted": lambda state: f"<script>window.state = JSON.parse({json.dumps(json.dumps(state))});</script>",
}


def shell(state, shown="", wrapper=as_json, head=""):
    return page(shown, head) + wrapper(state)


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("body", BODIES)
def test_the_body_beside_the_pages_title_is_taken_with_its_byline(body, wrapper):
    post = {
        "headline": TITLE,
        "writer": [{"name": "Ida Voss"}],
        "publishedAt": "2026-03-02",
        "x": BODIES[body],
        "related": [OTHER],
    }
    article = extract(shell({"next": OTHER, "post": post}, wrapper=WRAPPERS[wrapper]), URL)
    assert (article.text, article.authors, article.published, article.kind) == (
        TEXT,
        ["Ida Voss"],
        "2026-03-02",
        "article",
    )


def test_a_body_that_goes_on_from_the_text_shown_is_taken():
    assert extract(shell({"other": OTHER, "x": STORY}, f"<p>{PARAGRAPHS[0]}</p>"), URL).text == TEXT


def test_blocks_keep_their_form():
    def block(text, **form):
        return {"_type": "block", "children": [{"_type": "span", "text": text, "marks": form.pop("marks", [])}], **form}

    link = {"marks": ["k"], "markDefs": [{"_key": "k", "_type": "link", "href": "/plan"}]}
    blocks = [
        *BODIES["portable text"],
        block("Costs", style="h2"),
        block("</b> bolts", listItem="bullet"),
        block("Plan", **link),
    ]
    markdown = extract(shell({"title": TITLE, "body": blocks}), URL).markdown
    assert markdown.endswith("## Costs\n\n- \\</b> bolts\n\n[Plan](https://news.example.com/plan)")


@pytest.mark.parametrize(
    ("state", "head"),
    [
        ({"posts": [OTHER]}, ""),
        ({"consent": STORY}, ""),
        ({"title": TITLE, "comments": [{"author": "Jo", "text": each} for each in PARAGRAPHS]}, ""),
        ({"title": TITLE, "isPremium": True, "body": STORY}, ""),
        ({"title": TITLE, "body": STORY}, '<meta property="article:content_tier" content="locked">'),
    ],
    ids=["another post", "a notice", "comments", "withheld", "paywalled"],
)
def test_the_wrong_body_is_worse_than_none(state, head):
    assert extract(shell(state, head=head), URL).text == ""


@pytest.mark.parametrize(
    "flat",
    [
        [["Ref", 1], ["Ref", 2], ["Map", 3, 4], "post", {"title": 5, "body": 6}, TITLE, STORY],
        [["Set", 1, 2], ["Date", "2024-03-01"], {"title": 3, "body": 4}, TITLE, STORY],
        [["N", {"_1": 2, "_3": 4}], "title", TITLE, "body", STORY],
        [{"loop": 1, "post": 2}, ["Ref", 1], {"title": 3, "body": 4}, TITLE, STORY],
    ],
)
def test_types_that_json_lacks_are_read_as_their_serialisers_write_them(flat):
    assert extract(f"<title>{TITLE}</title>{as_json(flat)}", URL).text == TEXT


def test_a_teaser_does_not_bring_in_its_post():
    assert story(1)[2] not in extract(shell([OTHER], f"<p>{story(1)[0]}</p>"), URL).text


def test_state_that_refers_to_itself_or_doubles_at_each_level_ends():
    doubling = [{"children": at + 1} if at % 2 else [at + 1, at + 1] for at in range(2, 120)]
    flat = [{"title": 1, "body": 2, "self": 0}, TITLE, *doubling, "A word."]
    assert len(extract(shell(flat), URL).text) < 50_000


KEYS = st.sampled_from(
    ["title", "type", "children", "text", "marks", "data", "level", "url", "author", "markDefs", "_1"]
)
LEAVES = st.sampled_from(
    [TITLE, STORY, "$", "$1", "$3:props", "heading", "list", "link", "\ud800", 0, 1, 2, -1, None, True]
)


@given(
    st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner)),
    st.sampled_from(sorted(WRAPPERS)),
)
def test_no_state_is_an_error(body, wrapper):
    values = extract(shell({"title": TITLE, "body": body}, wrapper=WRAPPERS[wrapper]), URL).to_dict()
    assert values["title"] == TITLE


@pytest.mark.parametrize("key", ["next", "author", "localizations"])
def test_a_longer_text_of_someone_elses_within_the_post_is_not_its_body(key):
    assert (
        extract(shell({"frontmatter": {"title": TITLE}, "html": STORY, key: {"html": OTHER["body"]}}), URL).text == TEXT
    )


def test_a_post_for_members_is_not_taken():
    assert extract(shell({"title": TITLE, "visibility": "members", "html": STORY}), URL).text == ""


def test_tables_lists_and_formulas_in_state():
    table = {"type": "table", "data": {"content": [["Wood", "Price", "Life"], ["Oak", "9", "40"]]}}
    points = {"type": "list", "data": {"style": "ordered", "items": ["Saw", "Nail"]}}
    blocks = [*BODIES["editor.js"]["blocks"], table, points]
    assert extract(shell({"title": TITLE, "x": blocks}), URL).markdown.endswith("| Oak | 9 | 40 |\n\n1. Saw\n2. Nail")
    formula = r"$$x_i \\ y_{j} * \{z\}$$"
    source = f"---\ntitle: x\n---\n\n{BODIES['markdown']}\n\n{formula}"
    assert extract(shell({"title": TITLE, "x": source}), URL).text == f"{TEXT}\n\n{formula}"


def test_a_long_opening_goes_on_in_the_state_too():
    paragraphs = [each for number in range(6) for each in story(number)]
    marked = [f"<p>{each}</p>" for each in paragraphs]
    state = json.dumps({"post": {"title": TITLE, "body": "".join(marked)}})
    html = page("".join(marked[:10])) + f'<script id="__NEXT_DATA__" type="application/json">{state}</script>'
    assert extract(html, URL).text == "\n\n".join(paragraphs)
