"""`crawl --render`, in a real browser."""

import os
from pathlib import Path

import pytest
from blogs import SHELL, listing, read
from conftest import program
from samples import page, story

from scrapy_maintext import extract

APP = """fetch('/text' + location.pathname).then(answer => answer.text())
    .then(text => document.querySelector('#app').innerHTML = text)"""


@pytest.fixture(autouse=True)
def chromium():
    program("chromium", "chromium-browser", "google-chrome")


def text(number):
    return f"<h1>Note {number} from the pier</h1>" + "".join(f"<p>{each}</p>" for each in story(number))


@pytest.fixture
def app(blog):
    blog.add("/blog/", listing(["/blog/0", "/blog/1", "/blog/app"]))
    blog.add("/blog/app", SHELL, ETag='"shell"')
    blog.add("/app.js", APP, "text/javascript")
    blog.add("/text/blog/app", text(40))
    return blog


def test_only_shells_are_rendered_and_anew_each_time(app, run):
    assert "1 page came as a shell for scripts to fill. --render" in run()
    assert "Rendered 1 page" in run("--render")
    assert "\n\n".join(story(40)) in read(run.files["app"])[1]
    assert app.requests.count("/blog/1") == 1
    app.add("/text/blog/app", text(41))
    assert "0 new, 1 changed, 3 same" in run("--render")
    app.add("/text/blog/app", "Try later", status=503)
    run("--render", "-s", "RETRY_TIMES=0")
    assert run.fate("/blog/app").startswith("failed MainTextError: its scripts could not fetch")
    assert story(41)[0] in read(run.files["app"])[1]


@pytest.mark.parametrize("body", ["", '<img src="/a.png"><script src="/count.js"></script>'])
def test_a_page_that_is_only_empty_brings_no_advice_to_render(blog, run, body):
    blog.add("/blog/1", f"<title>Coast News</title>{body}")
    assert "--render" not in run()


def test_scripts_have_the_users_headers_on_the_site_alone(app, other_site, run):
    seen = {}

    def noting(name, body):
        def route(request):
            seen[name] = request.headers["X-Token"], request.headers["Cookie"]
            return 200, {"Content-Type": "text/html"}, body.encode()

        return route

    app.add("/app.js", f"fetch('/away'); {APP}", "text/javascript")
    app.add("/away", "", status=302, Location=other_site.url + "/there")
    app.routes["/text/blog/app"], other_site.routes["/there"] = noting("own", text(40)), noting("other", "")
    run("--render", "-H", "X-Token: 1", "-H", "Cookie: key=2")
    assert seen == {"own": ("1", "key=2"), "other": (None, None)}


def test_scripts_keep_to_robots_txt_and_open_no_socket_of_their_own(app, other_site, run):
    socket = other_site.url.replace("http", "ws")
    app.add("/robots.txt", "User-agent: *\nDisallow: /secret", "text/plain")
    app.add("/app.js", f"fetch('/secret'); new WebSocket('{socket}'); setTimeout(() => {APP}, 1500)", "text/javascript")
    run("--render")
    assert ("app" in run.files, "/secret" in app.requests, other_site.requests) == (True, False, [])


def test_a_docsify_site(site, run):
    if not (script := os.environ.get("DOCSIFY_JS")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("DOCSIFY_JS does not name docsify.min.js")
    start = '<div id="app"></div><script>$docsify = {loadSidebar: true, name: "Pier"}</script><script src="/docsify.js"></script>'
    site.add("/docs/", f"<!doctype html><title>Pier</title>{start}", ETag='"shell"')
    site.add("/docsify.js", Path(script).read_bytes(), "text/javascript")
    site.add(
        "/docs/_sidebar.md", "- [Home](/)\n- [Planks](planks.md)\n- [On parts/bolts](parts/bolts.md)", "text/markdown"
    )
    for number, name in enumerate(["README", "planks", "parts/bolts"]):
        parts = f"# On {name}", *story(number), "## Costs", "As with [the planks](planks.md?id=costs), they have risen."
        site.add(f"/docs/{name}.md", "\n\n".join(parts), "text/markdown")
    assert "3 new" in run("--render", at="/docs/")
    assert sorted(run.files) == ["bolts", "docs", "planks"]
    facts, body = read(run.files["bolts"])
    assert (facts["url"], facts["title"]) == (site.url + "/docs/#/parts/bolts", "On parts/bolts")
    assert "\n\n".join(story(2)) in body
    assert "[the planks](../planks.md#costs)" in body
    site.add("/docs/planks.md", "", status=404)
    assert "0 new, 0 changed, 2 same, 1 gone" in run("--render", at="/docs/")


def test_an_article_beside_an_empty_place_is_no_shell():
    assert not extract(page() + SHELL).is_shell
