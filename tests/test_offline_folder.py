"""A folder's links lead to its files, and its pictures can be saved in it."""

import re

import pytest
from blogs import add_posts, canonical, post, read
from samples import story

GIF = bytes.fromhex("47494638396101000100800000000000ffffff21f90401000000002c00000000010001000002024401003b")


def with_markup(number, markup):
    first, *others = story(number)
    return post(number, paragraphs=[first, f"There is more on that, {markup}, for those who want it.", *others])


def linking(number, *addresses):
    return with_markup(number, " and ".join(f'<a href="{each}">in this report</a>' for each in addresses))


def links_in(path):
    return re.findall(r"\]\((.*?)\)", path.read_text("utf-8"))


def test_links_lead_to_files_and_headings_through_redirects_and_copies(blog, run):
    heading = '</p><h2 id="c2">Costs &amp; <i>dates</i></h2><p id="sum">'
    blog.add("/blog/a/b(1)", with_markup(5, heading))
    blog.add("/blog/old", "", status=301, Location="/blog/2")
    blog.add("/blog/copy", post(2, head=canonical("/blog/2")))
    addresses = "a/b(1)#c2", "a/b(1)#sum", "a/b(1)#none", "old", "copy?utm_source=x", "/shop/1", "missing"
    blog.add("/blog/1", linking(1, *addresses))
    run()
    assert links_in(run.files["1"]) == [
        "a/b%281%29.md#costs--dates",
        "a/b%281%29.md#costs--dates",
        "a/b%281%29.md",
        "2.md",
        "2.md",
        f"{blog.url}/shop/1",
        f"{blog.url}/blog/missing",
    ]


def test_a_link_follows_its_target_and_that_is_no_change(blog, run):
    blog.add("/blog/1", linking(1, "late"), ETag='"1"')
    run()
    blog.add("/blog/late", post(5))
    assert "1 new, 0 changed" in run()
    assert links_in(run.files["1"]) == ["late.md"]
    blog.add("/blog/late", "", status=301, Location="/blog/moved")
    blog.add("/blog/moved", post(5))
    assert "0 changed" in run("--prune")
    assert links_in(run.files["1"]) == ["moved.md"]
    del blog.routes["/blog/moved"]
    assert "0 changed" in run("--prune")
    assert links_in(run.files["1"]) == [f"{blog.url}/blog/late"]


def test_absolute_links_on_request_and_an_edited_file_or_code_is_left_alone(blog, run):
    code = f"[see]({blog.url}/blog/2)"
    blog.add("/blog/0", with_markup(0, f'<a href="2">here</a> or <code>{code}</code>'))
    blog.add("/blog/1", linking(1, "2"))
    run()
    assert links_in(run.files["0"]) == ["2.md", f"{blog.url}/blog/2"]
    run.files["0"].write_text(edited := run.files["0"].read_text("utf-8") + "Mine.", "utf-8")
    assert "0 changed" in run("--absolute-links")
    assert (links_in(run.files["1"]), run.files["0"].read_text("utf-8")) == ([f"{blog.url}/blog/2"], edited)


def test_pictures_are_saved_once_as_what_they_are_and_pruned(blog, run):
    blog.add("/plan.jpg", GIF, "text/html")
    blog.add("/error.png", "<html>Not here", "image/png")
    blog.add("/huge.gif", GIF + bytes(21 * 2**20), "image/gif")
    pictures = "".join(f'<img src="/{each}" alt="A plan">' for each in ("plan.jpg", "error.png", "huge.gif"))
    for number in 0, 1:
        blog.add(f"/blog/{number}", with_markup(number, pictures))
    assert "Saved 1 picture. 2 could not be saved" in run("--images")
    saved, *others = links_in(run.files["1"])
    assert (saved[-4:], (run.files["1"].parent / saved).read_bytes()) == (".gif", GIF)
    assert (others, blog.requests.count("/plan.jpg")) == ([f"{blog.url}/error.png", f"{blog.url}/huge.gif"], 1)
    assert "0 changed" in run("--images", "--prune")
    assert (links_in(run.files["1"])[0], "/plan.jpg" in blog.requests) == (saved, False)
    for number in 0, 1:
        blog.add(f"/blog/{number}", post(number))
    run("--prune")
    assert not list(run.folder.rglob("*.gif"))


@pytest.mark.parametrize("fields", ["chunks", "text,sections,authors"])
def test_the_body_never_stands_in_the_front_matter(run, fields):
    run("-s", f"MAINTEXT_FIELDS={fields}")
    facts, body = read(run.files["1"])
    assert set(facts) <= {"url", "title", "authors"}
    assert body == "\n\n".join([f"# {facts['title']}", *story(1)])


def test_a_link_does_not_lead_to_another_sites_copy(blog, other_site, run):
    blog.add("/blog/1", linking(1, "2"))
    blog.add("/blog/a", with_markup(7, f'<a href="{other_site.url}/blog/print">in this report</a>'))
    add_posts(blog, [], ["0", "1", "a"])
    add_posts(other_site, [2], ["print"])
    other_site.add("/blog/print", post(2))
    run(other_site.url + "/blog/")
    [link] = links_in(run.files["a"])
    assert link == f"../../{other_site.url[7:].replace(':', '-')}/blog/2.md"
