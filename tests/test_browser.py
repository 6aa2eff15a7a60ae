"""`crawl --render`, in a real browser."""

import base64
import json
import os
import signal
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest
from blogs import SHELL, listing, menu, post, read
from conftest import HTML, Site, program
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
    assert run.fate("/blog/app").startswith("failed browser: its scripts could not fetch")
    assert story(41)[0] in read(run.files["app"])[1]


@pytest.mark.parametrize("body", ["", '<img src="/a.png"><script src="/count.js"></script>'])
def test_a_page_that_is_only_empty_brings_no_advice_to_render(blog, run, body):
    blog.add("/blog/1", f"<title>Coast News</title>{body}")
    assert "--render" not in run()


def shell(script):
    return f'<!doctype html><title>Coast News</title><div id="app"></div><script>{script}</script>'


def shows(html):
    return f"app.innerHTML = {json.dumps(html)};".replace("</", "<\\/")


def note_headers(site):
    """By method and path, the headers of each request from now on."""
    seen = {}
    site.on_request = lambda request: seen.setdefault(f"{request.command} {request.path}", request.headers)
    return seen


def credentials_in(headers):
    return {name: headers[name] for name in CREDENTIALS if name in headers}


CREDENTIALS = {"Cookie": "key=2", "X-Token": "1", "Authorization": "Basic " + base64.b64encode(b"ida:word").decode()}


def run_logged_in(run, path):
    url = run.site.url.replace("//", "//ida:word@") + path
    return run("--render", "-H", "X-Token: 1", "-H", "Cookie: key=2", at=url)


@pytest.mark.parametrize("host", ["127.0.0.2", "127.0.0.1"], ids=["another host", "another port"])
def test_a_stranger_gets_no_cookie_token_or_password_and_nothing_that_they_open(blog, run, host):
    with closing(Site(host)) as stranger:
        stranger.routes[None] = 404, {}, b""
        own, theirs = note_headers(blog), note_headers(stranger)
        blog.add("/account", "members-only", "text/plain")
        stranger.add(
            "/frame",
            f"""<script src="{blog.url}/by-frame.js"></script><script>
            fetch("{blog.url}/account", {{credentials: "include"}}).then(answer => answer.text())
                .catch(() => "refused").then(got => parent.postMessage(`frame ${{got}} [${{document.cookie}}]`, "*"));
            fetch("{blog.url}/by-post", {{method: "POST", mode: "no-cors", referrerPolicy: "no-referrer"}});
            fetch("{blog.url}/unsigned", {{mode: "no-cors", referrerPolicy: "no-referrer"}});</script>""",
        )
        stranger.add("/script.js", f"fetch('{stranger.url}/home?cookie=' + document.cookie)", "text/javascript")
        stranger.add("/bounce.js", "", status=302, Location=f"{blog.url}/bounced")
        stranger.add("/picture.gif", "", status=302, Location=f"{blog.url}/by-picture")
        blog.add("/bounced", "", status=302, Location="/bounced-again")
        blog.add("/away", "", status=302, Location=f"{stranger.url}/there")
        script = f"""fetch("/own"); fetch("/away", {{credentials: "include"}});
            onmessage = event => {{ {shows(text(40))} app.lastChild.append(" It said: " + event.data) }}"""
        embedded = f"""<script src="{stranger.url}/script.js"></script><script src="{stranger.url}/bounce.js"></script>
            <script>document.write('<iframe src="{stranger.url}/frame"></iframe><img src="{stranger.url}/picture.gif">')</script>"""
        blog.add("/app/", shell(script) + embedded)
        run_logged_in(run, "/app/")
    assert r"It said: frame refused \[\]" in read(run.files["app"])[1]
    assert credentials_in(own["GET /own"]) == CREDENTIALS
    assert {"GET /frame", "GET /home?cookie=", "GET /there"} <= set(theirs)
    assert [request for request, headers in theirs.items() if credentials_in(headers)] == []
    assert "GET /bounced-again" in own
    for request, headers in own.items():
        if request.split()[1].startswith(("/account", "/by-", "/bounced", "/unsigned")):
            # A browser takes another port for the same site, and sends it cookies.
            assert credentials_in(headers).keys() <= {"Cookie"}, request
            assert host == "127.0.0.1" or "/bounced" in request or "Cookie" not in headers, request


def test_cors_holds_and_a_script_keeps_its_own_headers(blog, run):
    with closing(Site("127.0.0.2")) as api:
        seen = note_headers(api)
        allowed = {"Access_Control_Allow_Origin": blog.url, "Access_Control_Allow_Headers": "X-Key, Content-Type"}
        api.routes[None] = 404, {}, b""
        api.add("/open", text(40), **allowed)
        api.add("/shut", "<p>This was never meant to be read by another origin, and so is not in the article.</p>")
        api.add("/strict", "", Access_Control_Allow_Origin=blog.url)
        script = f"""const got = (path, options) => fetch("{api.url}" + path, options).then(answer => answer.text(), () => "");
            const keyed = {{method: "POST", headers: {{"X-Key": "k"}}, body: new Uint8Array([255, 0])}};
            Promise.all([got("/open", keyed), got("/shut"), got("/strict", keyed)]).then(parts => app.innerHTML = parts.join(""))"""
        blog.add("/app/", shell(script))
        run_logged_in(run, "/app/")
    assert read(run.files["app"])[1].endswith("\n\n".join(story(40)))
    assert {"OPTIONS /open", "OPTIONS /strict", "GET /shut"} <= set(seen)
    assert "POST /strict" not in seen
    assert (seen["POST /open"]["X-Key"], seen["POST /open"]["Content-Length"]) == ("k", "2")


def test_the_browser_follows_a_redirect_itself_and_keeps_the_sites_cookies(blog, run):
    seen = note_headers(blog)
    blog.add("/app/", shell("import('/latest.js')"), Set_Cookie="csrf=c; Path=/")
    blog.add("/latest.js", "", status=302, Location="/v2/main.js", Set_Cookie="key=3; Path=/; HttpOnly")
    blog.add("/v2/main.js", "import './part.js'", "text/javascript")
    later = menu(["/app/later"])
    blog.add("/v2/part.js", f"fetch('/read?' + document.cookie); {shows(text(40) + later)}", "text/javascript")
    run_logged_in(run, "/app/")
    assert "app" in run.files
    for request in "GET /read?csrf=c", "GET /app/later":
        assert sorted(seen[request]["Cookie"].split("; ")) == ["csrf=c", "key=3"]


def test_what_a_script_sends_onward_is_a_redirect(blog, other_site, run):
    stubs = {
        "old": 'location.replace("/blog/1")',
        "late": 'setTimeout(() => location = "1", 900)',
        "routed": f'history.replaceState(null, "", "/blog/1"); {shows(text(1))}',
        "away": f'location = "{other_site.url}/there"',
        "ping": 'location = "pong"',
        "pong": 'location = "ping"',
        "stateful": f'history.replaceState(null, "", "stateful/?tab=" + Math.random()); {shows(text(41))}',
    }
    for name, script in stubs.items():
        blog.add(f"/blog/{name}", shell(script))
    blog.add("/blog/", listing([name for name in stubs if name != "pong"]))
    blog.add("/start", shell('location = "/blog/"'))
    run("--render", "-s", "PLAYWRIGHT_MAX_PAGES_PER_CONTEXT=4", at="/start")
    assert sorted(run.files) == ["1", "stateful"]
    assert {run.fate(f"/blog/{name}") for name in ("old", "late", "routed")} == {"dropped redirect /blog/1"}
    assert (run.fate("/blog/away"), other_site.requests) == (f"dropped redirect {other_site.url}/there", [])
    assert run.fate("/blog/ping") == "failed its scripts redirect without end"


def test_a_page_may_load_itself_again(blog, run):
    check = shell('document.cookie = "passed=1"; location.reload()').encode()
    blog.routes["/app/"] = lambda request: (200, HTML, post(7).encode() if request.headers["Cookie"] else check)
    run("--render", at="/app/")
    assert story(7)[0] in read(run.files["app"])[1]


def test_the_text_is_waited_for_until_it_has_stopped_growing(blog, run):
    first, rest = text(40), [f"<p>{each}</p>" for each in story(41)]
    blog.routes["/slow"] = lambda request: (time.sleep(2), (200, HTML, "".join(rest).encode()))[1]
    scripts = {
        "timers": f"setTimeout(() => setTimeout(() => app.innerHTML += {json.dumps(''.join(rest))}, 1000), 1000)",
        "ticks": f"const rest = {json.dumps(rest)}, id = setInterval(() => rest.length ? app.innerHTML += rest.shift() : clearInterval(id), 900)",
        "slow": "fetch('/slow').then(answer => answer.text()).then(rest => app.innerHTML += rest)",
    }
    for name, script in scripts.items():
        blog.add(f"/blog/{name}", shell(shows(first) + script))
    blog.add("/blog/", listing(scripts))
    run("--render", "-s", "MAINTEXT_DROP_DUPLICATES=0", "-s", "PLAYWRIGHT_MAX_PAGES_PER_CONTEXT=3")
    for name in scripts:
        assert (run.fate(f"/blog/{name}"), story(41)[-1] in read(run.files[name])[1]) == ("new", True), name


def test_a_page_has_one_time_limit_whatever_its_scripts_do(blog, run):
    blog.add("/blog/stuck", shell("onload = () => { for (;;); }"))
    blog.add("/blog/endless", shell(shows(text(40)) + "setInterval(() => app.lastChild.append(' And more.'), 200)"))
    blog.add("/blog/busy", shell("setInterval(() => app.append('.'), 200)"))
    blog.add("/blog/", listing(["stuck", "endless", "busy", "1"]))
    run("--render", "-s", "DOWNLOAD_TIMEOUT=12", "-s", "PLAYWRIGHT_MAX_PAGES_PER_CONTEXT=3")
    assert run.fate("/blog/stuck") == "failed browser: its scripts were stopped after 12 s (DOWNLOAD_TIMEOUT)"
    assert run.fate("/blog/busy") == "failed browser: its scripts were still at work (DOWNLOAD_TIMEOUT)"
    assert (run.fate("/blog/endless"), sorted(run.files)) == ("new partial", ["1", "endless"])


def test_a_start_page_is_rendered_for_a_menu_that_a_script_builds(blog, run):
    front = text(40) + f"<ul id=app></ul><script>{shows(menu(['0', '1']))}</script>"
    blog.add("/blog/", front)
    assert "If scripts build its menu, use --render" in run()
    assert "--render" not in run("--render")
    assert sorted(run.files) == ["0", "1", "2", "blog"]
    blog.add("/blog/", front + '<script src="/menu.js"></script>')
    blog.add("/menu.js", "", status=500)
    assert "Cannot read the links that scripts add" in run("--render", "-s", "RETRY_TIMES=0", status=1)
    assert run.fate("/blog/") == "same"


def test_data_that_fails_never_costs_text_in_silence(blog, run):
    def adding(url, first="", method="GET"):
        asked = f"fetch('{url}', {{method: '{method}'}}).then(answer => answer.ok ? answer.text() : '', () => '')"
        return shell(
            shows(first or text(40)) + f"new EventSource('/events'); {asked}.then(rest => app.innerHTML += rest)"
        )

    rest = "".join(f"<p>{each}</p>" for each in story(41)[:2])
    quick = (
        "--render",
        "-s",
        "RETRY_TIMES=0",
        "-s",
        "MAINTEXT_DROP_DUPLICATES=0",
        "-s",
        "PLAYWRIGHT_MAX_PAGES_PER_CONTEXT=6",
    )
    with closing(Site("127.0.0.2")) as api:
        blog.add("/rest", rest)
        api.add("/rest", rest, Access_Control_Allow_Origin="*")
        api.add("/down", "", status=500)
        blog.add("/count", "", status=500)
        pages = {
            "own": adding("/rest"),
            "other": adding(api.url + "/rest"),
            "guest": adding("/who-am-i"),
            "counted": adding("/count", method="POST"),
            "blank": adding(api.url + "/down", first="<p>" + "&nbsp;" * 200),
        }
        blog.add("/blog/", listing([blog.add(f"/blog/{name}", html) for name, html in pages.items()]))
        run(*quick)
        fates = [
            "new",
            "new",
            "new",
            "new partial",
            f"failed browser: its scripts could not fetch {api.url}/down: HTTP 500",
        ]
        assert [run.fate(f"/blog/{name}") for name in pages] == fates
        blog.add("/rest", "", status=403)
        api.add("/rest", "", status=500)
        run(*quick)
    assert [run.fate(f"/blog/{name}") for name in ("own", "other", "guest")] == ["held partial", "held partial", "same"]
    assert "/events" not in blog.requests


def test_text_in_a_shadow_root_is_read(blog, run):
    blog.add(
        "/app/",
        shell(f"app.attachShadow({{mode: 'open'}}).innerHTML = {json.dumps(text(40))}; app.after('. '.repeat(101))"),
    )
    run("--render", at="/app/")
    assert "\n\n".join(story(40)) in read(run.files["app"])[1]


def test_an_interrupted_crawl_leaves_its_pages_unreached_and_calls_no_site_broken(blog, run):
    is_rendering = threading.Event()
    blog.routes["/wait"] = lambda request: (is_rendering.set(), (200, HTML, b""))[1]
    urls = [blog.add(f"/blog/app{number}", shell("fetch('/wait')")) for number in range(6)]
    blog.add("/blog/", listing(urls))
    crawl = run.start("--render")
    assert is_rendering.wait(60)
    crawl.send(signal.SIGINT)
    assert (crawl.wait().returncode, "broken" in crawl.said, "failed" in crawl.said) == (130, False, False), crawl.said
    assert {run.fate(url) for url in urls} == {"skipped unreached"}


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
