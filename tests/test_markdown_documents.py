"""Markdown in its dialects: nothing is lost, and nothing grows without bound."""

import re
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_maintext import LimitError, extract

URL = "https://example.org/docs/pier.md"


def read(source, **options):
    return extract(source, URL, content_type="text/mdx", **options)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("git clone <source> <dir> now", "git clone \\<source> \\<dir> now"),
        ("Text.\n\n[^u]: Unused note", "Text.\n\n\\[^u\\]: Unused note"),
        ("Oak.[^1]\n\n[^1]: First\n\n[^1]: Second", "Oak.[^1]\n\n\\[^1\\]: First\n\n[^1]: Second"),
        ('```js title="app.js"\ngo()\n```', "app.js\n\n```js\ngo()\n```"),
        ("x^[n] and [^ [^", "x^\\[n\\] and \\[^ \\[^"),
        ("$$\na % first\n+ b_1\n$$", "$$a + b_1$$"),
        ("$$ is its id.\n## Make\nWrite $$", "\\$\\$ is its id.\n\n## Make\n\nWrite \\$\\$"),
        ("Go.\n\n:::warning\nDo not.\n:::", "Go.\n\n> **Warning**\n>\n> Do not."),
        ("## Costs {#sums}\n\nLow. {/* Check. */}", "## Costs\n\nLow."),
        (
            'import Tabs from "tabs";\n\n<Tabs>\n  <Tab label="npm">\n    Run:\n    ```sh\n    a\n    b\n    ```\n  </Tab>\n</Tabs>',
            "**npm**\n\nRun:\n\n```sh\na\nb\n```",
        ),
        ("```\n<Tabs>\n$$a\nb$$\n```", "```\n<Tabs>\n$$a\nb$$\n```"),
        (
            '<ParamField\n  query="depth"\n  type="int"\n  default={3}\n  required\n>\n    How deep.\n</ParamField>',
            "**depth** (int, required, default 3)\n\nHow deep.",
        ),
        ('<Card title="A <b> c" href="/a" icon={<I />} />', "[**A \\<b> c**](https://example.org/a)"),
        ("<Note>Never *both*.</Note>", "**Note** Never *both*."),
        ('{% hint style="danger" %}\nIt deletes.\n{% endhint %}', "**Danger**\n\nIt deletes."),
        ("{{% notice tip %}}\nAjar.\n{{% /notice %}}", "**Tip**\n\nAjar."),
        ('{% file src="/a.zip" %}', "[/a.zip](https://example.org/a.zip)"),
        ("{% if a %}\nOak\n{% else %}\nAsh\n{% endif %}", "{% if a %} Oak {% else %} Ash {% endif %}"),
        ('<Code code={`npm i oak`} lang="sh" />', "```\nnpm i oak\n```"),
        ("<CodeBlock>{`if a:\n    b()`}</CodeBlock>", "```\nif a:\n    b()\n```"),
        ('<TypeTable type={{ a: { description: "Oak" } }} />', '```\n{ a: { description: "Oak" } }\n```'),
        ('Use <Badge text="beta" /> <button onClick={go}>now</button>', "Use beta now"),
        ('<Frame caption="Dial"><img src="/a.png" /></Frame>', "**Dial** ![](https://example.org/a.png)"),
        ("End it with </Directory> or </div>.", "End it with \\</Directory> or \\</div>."),
        ("It is $`a+b`$.\n\n\\[\nx \\in \\{1\\}\n\\]", "It is $a+b$.\n\n$$x \\in \\{1\\}$$"),
        ("## Oak { #a }\n\nOne.\n\n## Ash {: #b .c }\n\nTwo.", "## Oak\n\nOne.\n\n## Ash\n\nTwo."),
        ("::: pkg.Plank\n\n## Next\n\nOak.", "::: pkg.Plank\n\n## Next\n\nOak."),
        ('See <img src="/a.png" alt="Dial" style={{ width: 4 }} />', "See ![Dial](https://example.org/a.png)"),
        ("export const A = () => {\n  go();\n\n  stop();\n};\nText.", "Text."),
        ("export default settings to a file.", "export default settings to a file."),
        ("export const a = (\n\nProse :)", "export const a = (\n\nProse :)"),
        ('{% tab title="Summer" %}\nAjar.\n{% endtab %}', "**Summer**\n\nAjar."),
        ('{{< tab "Winter" >}}\nShut.\n{{< /tab >}}', "**Winter**\n\nShut."),
        ("{% highlight py %}\n# a\n  *b*\n{% endhighlight %}", "```py\n# a\n  *b*\n```"),
        ("{% include footer %}", "{% include footer %}"),
        ('=== "Linux"\n\n    Run **it**.\n\nDone.', "**Linux**\n\nRun **it**.\n\nDone."),
        ("<script>\n\ngo()\n</script>\n\nDone.", "Done."),
    ],
)
def test_dialects_of_markdown(source, expected):
    assert read(f"# Pier\n\n{source}").markdown == expected


def test_only_a_notice_of_the_index_over_the_title_is_left_out():
    assert read("> See https://example.org/llms.txt\n\n# Pier\n\nOak.").text == "Oak."
    assert "A motto" in read("> A motto\n\n# Pier\n\nOak.").text
    assert "llms.txt" in read("> See https://example.org/llms.txt\n\nOak.").text


@pytest.mark.parametrize("prose", ["Note: mind the gap", "The tide turns\nat noon: be there"])
def test_prose_between_two_rules_is_no_front_matter(prose):
    assert prose.split()[-1] in read(f"---\n{prose}\n\n---\n\n## Oak\n\nPlanks.").text


# Each W is a word of its own.
PROSE = (
    "W W.", "## W {#id}", "- W\n- W", "> W", "| W | W |\n| - | - |\n| W | W |", "---", "W[^1]", "[^1]: W", "[^2]: W",
    "W <script> W", "<script> W", "W </script> W", "<style>", "W <iframe src='a'> W", "<!-- W", "<? W", "W <title> W",
    "<textarea>\nW", "W $$ W", "$$ W", "W $$", "W $5 W `$` W", "List<String> W", "<Note>W</Note>", "{/* W", "W <video> W",
    "import W from W", "export const a = (W", '<Field name="W" type="W" />', "{% if %} W",
)  # fmt: skip
CODE = (
    "import a from 'b'", "export const a = 1;", "<Tabs>", "</Note>", "$$", "a $b_1$ *c*", "</script>", "{/* a */}", "```",
    "# a {#b}", "[^1]: a", "{% endhint %}", '=== "A"', "---", "    deep", ":::", "break  \nnext",
)  # fmt: skip
WRAPPERS = (
    ('<Step title="W">\n{}\n</Step>', 0), ("<Note>\n{}\n</Note>", 2), ("<Note>\n\n{}\n\n</Note>", 4),
    ('=== "W"\n\n{}', 4), ('{{% hint style="a" %}}\n{}\n{{% endhint %}}', 0), ("!!! note\n\n{}", 4),
)  # fmt: skip

listings = st.lists(st.sampled_from(CODE), min_size=1, max_size=4).map(
    lambda lines: "\n".join(["````", "first", *lines, "````"])
)
leaves = (st.sampled_from(PROSE) | listings).map(lambda text: (text, [text[5:-5]] if text.startswith("````") else []))


def joined(parts, wrapper=("{}", 0)):
    frame, indent = wrapper
    content = textwrap.indent("\n\n".join(text for text, _ in parts), " " * indent)
    return frame.format(content), [listing for _, inner in parts for listing in inner]


mixtures = st.recursive(
    leaves, lambda inner: st.builds(joined, st.lists(inner, min_size=1, max_size=4), st.sampled_from(WRAPPERS))
)


@settings(max_examples=300)
@given(st.lists(mixtures, min_size=1, max_size=6).map(joined))
def test_every_word_and_every_line_of_code_comes_out_of_any_mixture(mixture):
    numbers = iter(range(10_000))
    source = re.sub(r"\bW\b", lambda _: f"word{next(numbers)}x", mixture[0])
    text = read(f"# Pier\n\n{source}").text
    assert [word for word in re.findall(r"word\d+x", source) if word not in text] == []
    assert [listing for listing in mixture[1] if listing not in text] == []


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("|a" * 200 + "\n" + "|-" * 200 + "\n" + "|\n" * 300, "far more cells"),
        (f"[a]: /{'x' * 5_000}\n\n{'[a] ' * 1_000}", "links repeat"),
        ("".join(f"{'  ' * depth}- a\n" for depth in range(55)), "levels deep"),
        ("".join(f"{' ' * depth}<Note a='b'>\n" for depth in range(200)), "levels deep"),
        ("a\n\n" * 2_000, "MAINTEXT_MAX_ELEMENTS"),
    ],
    ids=range(5),
)
def test_a_document_that_would_grow_out_of_proportion_is_refused(source, cause):
    with pytest.raises(LimitError, match=cause):
        read(source, max_elements=1_000 if "MAINTEXT" in cause else None)


def test_an_old_anchor_over_a_heading_leads_to_that_heading():
    assert read('# Pier\n\n## Oak\n\nOne.\n\n<a id="old"></a>\n\n## Ash\n\nTwo.').anchors["old"] == "ash"
