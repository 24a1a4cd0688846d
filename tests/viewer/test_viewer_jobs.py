# SPDX-License-Identifier: GPL-2.0
"""What a user does in the page, with real keys and a real pointer. story.py has the truth."""

import json
import re
import shlex
import tempfile
from pathlib import Path

import pytest

from browser import HEIGHT, SETTLE, WIDTH
from forge import EPOCH, Forge
from forge_lttng import LttngForge
from harness import run_host
from pages import Viewer, make_page
from story import END, MS, US, write_story


@pytest.fixture(scope="module")
def story(module_scratch):
    return write_story(module_scratch / "story")


@pytest.fixture(scope="module")
def page(story):
    return make_page(story)


def test_a_call_in_fragments_is_shown_whole_and_leads_to_its_row(viewer, page):
    viewer.open(page, "table=slowest&sort=elapsed_ns")
    viewer.mouse(viewer.point("cc 11", 150 * MS))
    assert "The whole call: 267 ms" in viewer.text("#tip")
    assert "blocked for 87.0 ms from 0.101000000 s" in viewer.text("#tip")
    viewer.mouse("Down", "Up")
    facts = viewer.details()
    assert facts.items() >= {
        "title": "openat", "Duration": "267 ms (267,000,000 ns)", "Start": "0.010000000 s",
        "Thread": "cc 11", "Arguments": '"/src/Slow.h", O_RDONLY', "Result": "3</src/Slow.h>",
        "File": "/src/Slow.h", "Woken by": "interrupt on CPU 0"}.items()
    assert facts["Time"].split() == "syscall 6.00 ms 2.2% blocked 261 ms 97.8%".split()
    # As the slowest of thousands, it is on the last page.
    assert [row["Elapsed"] for row in viewer.rows("tr[aria-current]")] == ["267 ms"]


def test_the_tooltip_follows_a_zoom_down_to_one_short_call(viewer, page):
    viewer.open(page, f"view={301 * MS}-{317 * MS}")
    point = viewer.point("dd 12", 309 * MS)
    viewer.mouse(point)
    assert re.search(r"In [\d.]+ µs: user [\d.]+%, syscall [\d.]+%", viewer.text("#tip"))
    viewer.wheel(point, -600)
    viewer.wheel(point, -600)
    assert re.search(r"user for 3.00 µs|syscall for 1.00 µs", viewer.text("#tip"))

    viewer.open(page, f"view={301 * MS}-{301_016 * US}")
    viewer.mouse(viewer.point("dd 12", 301_007_500), "Down", "Up")
    assert viewer.details().items() >= {
        "title": "write", "Start": "0.301007000 s", "File": "/tmp/copy", "Result": "1"}.items()
    viewer.press(".")
    assert viewer.details().items() >= {"title": "read", "Start": "0.301011000 s"}.items()
    viewer.press(",,")
    assert viewer.details()["Start"] == "0.301003000 s"


def test_a_pixel_has_each_state_by_its_share(viewer, page):
    """A quarter of dd's time is in calls, and each pixel has dozens of them."""
    viewer.open(page, "arrows=0")
    column = viewer.pixels(viewer.point("dd 12", 309 * MS), 8, 8)
    assert column == [viewer.colour("syscall")] * 4 + [viewer.colour("user")] * 13
    assert viewer.pixels(viewer.point("dd 12", 900 * MS)) == [viewer.colour("blocked")]


def test_by_keyboard_from_a_lock_wait_to_its_holder_and_back(viewer, page):
    viewer.open(page)
    viewer.press("6")
    waits = [(number, row) for number, row in enumerate(viewer.rows()) if row["Syscall"] == "flock"]
    assert waits[0][0] > 30 and waits[0][1]["Waited on"] == "file lock, taken by holder 21"
    assert re.fullmatch(r"Rows 1–200 of 4,3\d\d\.", viewer.text("#extent"))

    viewer.press("j" * (waits[0][0] + 1))
    begin, end = viewer.shown()
    assert 90 * MS < begin < 100 * MS and 103 * MS < end < 113 * MS
    assert viewer.details()["Woken by"] == "holder 21, in close"
    viewer.press("b")
    assert viewer.details().items() >= {"title": "close", "Woke": "waiter 22"}.items()
    assert [row["Syscall"] for row in viewer.rows("tr[aria-current]")] == ["close"]
    viewer.press("g")
    assert viewer.details()["title"] == "flock"
    viewer.press("r")
    assert viewer.fragment()["range"] == f"{100 * MS}-{103 * MS}"
    viewer.press("Escape", "Escape", "0")
    assert viewer.fragment().keys() <= {"table", "top", "page"}


def test_keys_move_the_view_and_mark_a_range(viewer, page):
    viewer.open(page)
    viewer.press("++")
    assert viewer.shown() == (375 * MS, 625 * MS)
    viewer.press("Right", "-")
    assert viewer.shown() == (300 * MS, 800 * MS)
    viewer.press("[", "Right", "]")
    assert viewer.fragment()["range"] == f"{550 * MS}-{650 * MS}"
    viewer.press("f")
    assert viewer.shown() == pytest.approx((537.5 * MS, 662.5 * MS))
    viewer.press("v")
    assert viewer.lanes() == ["CPU 0", "CPU 1", "server 23", "backup 13", r'</script>\x1b" 14']
    viewer.press("v", "Down", "Down", "Down")
    assert viewer.details()["title"] == viewer.lanes()[2]
    viewer.press("?")
    assert "go back to the waker" in viewer.text("dialog[open]")
    viewer.press("Escape")
    assert not viewer.each("dialog[open]") and viewer.details()["title"] == viewer.lanes()[2]


def test_an_arrow_is_drawn_and_can_be_clicked(viewer, page):
    viewer.open(page, f"view={102 * MS}-{103_200 * US}")
    ends = viewer.point("holder 21", 102_500 * US), viewer.point("waiter 22", 102_900 * US)
    middle = [(a + b) / 2 for a, b in zip(*ends)]
    viewer.press("u")
    bare = viewer.pixels(middle, 1, 1)
    viewer.press("u")
    assert viewer.pixels(middle, 1, 1) != bare

    viewer.mouse(viewer.point("waiter 22", 102_200 * US), "Down", "Up")
    viewer.mouse(middle, "Down", "Up")
    assert viewer.details()["Thread"] == "holder 21"
    viewer.click("#details button.link", "waiter")
    assert viewer.details()["title"] == "flock"


def test_the_critical_path_runs_through_the_child(viewer, page):
    viewer.open(page)
    viewer.click("#rows td", "server")
    viewer.press("c", "8")
    assert viewer.lanes() == ["CPU 0", "CPU 1", "server 23", "child 24"]
    assert ("child", "running", "99.0 ms") in [
        (row["Name"], row["State"], row["Time"]) for row in viewer.rows()]
    for lane, drawn in ("child 24", True), ("server 23", False):
        column = viewer.pixels(viewer.point(lane, 750 * MS), 0, 11)
        assert (viewer.colour("path") in column) == drawn


def test_dragging_chooses_a_range_and_moves_the_view(viewer, page):
    viewer.open(page, "table=syscalls")
    viewer.mouse(viewer.point(None, 290 * MS), "Down", viewer.point(None, 350 * MS), "Up")
    begin, end = map(int, viewer.fragment()["range"].split("-"))
    assert (begin, end) == pytest.approx((290 * MS, 350 * MS), abs=2 * MS)
    assert [row["Count"] for row in viewer.rows() if row["Syscall"] == "write"] == ["2,000"]

    command = shlex.split(viewer.text("#footer code"))
    counts = {row["name"]: f"{row['count']:,}" for row in
              json.loads(run_host(*command, "--json").check().stdout)["syscalls"]}
    assert {row["Syscall"]: row["Count"] for row in viewer.rows()} == counts

    viewer.press("+")
    viewer.mouse(viewer.point("cc 11", 600 * MS), "Down", viewer.point("cc 11", 500 * MS), "Up")
    assert viewer.shown() == pytest.approx((350 * MS, 850 * MS), abs=2 * MS)


def test_a_search_ignores_case_and_spaces_in_tables_and_timeline(viewer, page):
    viewer.open(page, "table=calls")
    viewer.press("/", "  SLOW.H   OpenAt ", "Enter")
    assert viewer.text("#found") == "1 call, 1 thread"
    assert viewer.lanes() == ["CPU 0", "CPU 1", "cc 11"]
    assert viewer.colour("found") in viewer.pixels(viewer.point("cc 11", 200 * MS), 0, 11)
    assert [row["Elapsed"] for row in viewer.rows()] == ["267 ms"]
    assert viewer.details()["File"] == "/src/Slow.h"

    viewer.press("/", " DD", "Escape", "1")
    assert [row["Name"] for row in viewer.rows()] == ["dd"]
    viewer.press("/", '"d"', "Escape")
    assert "matches none of this table's 8 rows" in viewer.text("#rows")
    viewer.press("/", "/backup write", "Enter", "nN", "N")
    assert viewer.details()["Start"] == "0.575002000 s"


def test_columns_sort_and_the_time_table_has_a_total(viewer, page):
    viewer.open(page)
    viewer.click("#rows th button", "syscall")
    assert [row["Name"] for row in viewer.rows()][:2] == ["backup", "cc"]
    viewer.press("o")
    assert viewer.rows()[-1]["Name"] == "backup"
    viewer.press("h" * 5)
    names = [row["Name"] for row in viewer.rows()]
    assert names == sorted(names)
    # The calls of backup, cc and dd take 160.3 ms, and those of all others under 1 ms.
    assert viewer.rows("tfoot tr")[0].items() >= {"Name": "Total", "syscall": "161 ms"}.items()
    assert set(viewer.each("#legend .key")) - set(viewer.rows()[0]) == {"idle"}


def test_the_files_that_were_not_found_are_all_there_with_who_asked(viewer, page):
    viewer.open(page, "table=not_found")
    rows = viewer.rows()
    viewer.press("J")
    rows += viewer.rows()
    assert [(row["Name"], row["File"]) for row in rows[1:]] == [
        ("cc", f"/usr/include/{number:03}.h") for number in reversed(range(300))]
    viewer.click("#rows td", "/usr/include/007.h")
    assert viewer.details().items() >= {"File": "/usr/include/007.h", "Result": "-1 ENOENT"}.items()


def test_the_url_holds_the_view_and_back_undoes_a_step(viewer, page):
    def seen():
        return (viewer.text("#under, #lower, #details, header"), viewer.colour("page"),
                viewer.each("#search", "element.value"), viewer.lanes(),
                [round(time) for time in viewer.shown()])

    viewer.open(page)
    viewer.mouse((0, 0))
    viewer.press("/", "write", "Escape", "3", "l", "J", "jj", "[", "Left", "mm", "ui")
    before, url = seen(), viewer.url()
    assert viewer.fragment().keys() >= {"view", "range", "call", "search", "table", "sort", "theme"}
    viewer.load(url)
    viewer.run(SETTLE)
    assert seen() == before

    viewer.press("4")
    viewer.follow("history.back()")
    assert seen() == before

    viewer.open(page, "view=9-x&range=5-5&call=9999999&lane=-1&table=no&page=1e99&top=NaN&path=7e9")
    assert viewer.shown() == (0, END) and len(viewer.rows()) == 8


def test_no_table_is_blank_or_too_wide_and_the_timeline_stays_put(viewer, page):
    viewer.open(page)
    tables = viewer.run("""return (await import("ltt/tabs.js")).TABS
        .flatMap(tab => tab.tables.map(table => table.id))""")
    assert len(tables) > 20
    for table in tables:
        viewer.follow(f"location.hash = 'table={table}'")
        assert viewer.text("#rows").strip(), table
        assert viewer.each("#rows", "element.scrollWidth")[0] < WIDTH, table

    viewer.resize(800, 600)
    try:
        viewer.open(page)
        box = viewer.box("#lanes")
        viewer.press("/", "write", "Enter", "+++", "r", "c", "6")
        assert viewer.box("#lanes") == box
    finally:
        viewer.resize(WIDTH, HEIGHT)


def test_hostile_names_stay_text(viewer, page):
    viewer.open(page, "table=not_found")
    viewer.press("j")
    assert viewer.details()["Thread"] == r'</script>\x1b" 14'
    assert viewer.details()["File"].startswith(r"/<img src=x onerror=alert(1)>\xe2\x80\xaeyyy")
    assert not viewer.each("img, [src], [href]")


def test_a_filtered_page_says_so(viewer, story, page):
    viewer.open(page)
    assert not viewer.each("#filter, #losses, #merged")
    viewer.open(make_page(story, "--comm=dd", "--begin=302ms", "--top=7", name="dd"), "table=calls")
    assert viewer.text("#filter") == ("This page is filtered.It has only --comm=dd. "
                                      "It covers 0.302000 s to 1.000000 s of a trace of 1.00 s.")
    assert viewer.lanes() == ["CPU 0", "CPU 1", "dd 12"]
    assert viewer.text("#extent") == "Rows 1–7 of 3,751."
    assert {row["path"] for row in viewer.tables("open_files")["open_files"]} == {
        "/dev/zero", "/tmp/copy"}


def test_losses_are_plain_to_see_on_their_host(viewer, scratch):
    """db is traced by LTTng. web loses 12 events, between 40 and 60 ms."""
    web = Forge(hostname="web")
    web.packet(0, 0, 40 * MS, tid=7).enter(MS, "read").leave(2 * MS)
    web.packet(0, 60 * MS, 100 * MS, tid=7, lost=12).enter(70 * MS, "read").leave(90 * MS)
    web.write(scratch / "hosts/web")
    db = LttngForge("db", epoch=EPOCH)
    (db.packet(0, 0, 100 * MS).switch(0, 0, 0, 7).add(20 * MS, "syscall_entry_read", fd=3, count=9)
     .add(80 * MS, "syscall_exit_read", ret=9).switch(100 * MS, 7, 1, 0))
    db.write(scratch / "hosts/db")

    viewer.open(make_page(scratch / "hosts"))
    assert viewer.lanes() == ["db: CPU 0", "db: t7 7", "web: CPU 0", "web: ? 7"]
    assert "12 events were lost. Nothing is known of 1 gap" in viewer.text("#losses")
    for lane, marked in ("web: CPU 0", True), ("db: CPU 0", False):
        assert (viewer.pixels(viewer.point(lane, 59 * MS)) == [viewer.colour("danger")]) == marked
    viewer.click("#losses button")
    assert viewer.rows() == [{"Host": "web", "CPU": "0", "Start": "0.040000 s",
                              "Length": "20.0 ms", "Events lost": "12"}]
    viewer.mouse(viewer.point("db: t7 7", 50 * MS), "Down", "Up")
    assert viewer.details().items() >= {"title": "read", "Result": "9"}.items()


@pytest.fixture(scope="module")
def huge(module_scratch):
    """A quarter of the time is in 2.5 million calls of getppid. Then comes one read of 8 ms."""
    forge, period = Forge(), 1 << 24
    first = forge.packet(0, 0, period, tid=7)
    for time in range(0, period - 1600, 1600):
        first.enter(time + 1200, "getppid").leave(time + 1600)
    # A short timestamp wraps around with this period, so the same bytes serve again.
    for number in range(1, 239):
        forge.packet(0, number * period, (number + 1) * period, tid=7).events = first.events
    end = 239 * period
    forge.packet(0, end, end + 10 * MS, tid=7).enter(end + MS, "read").leave(end + 9 * MS)
    trace = forge.write(module_scratch / "huge")
    done = run_host("lttreport", "html", trace, "-o", module_scratch / "huge.html").check()
    assert "with more than 5000000 events" in done.stderr
    return module_scratch / "huge.html", 239 * len(first.events) // 2


def test_a_merged_page_says_so_and_gives_the_command_for_its_window(viewer, huge, scratch):
    page, calls = huge
    viewer.open(page, "table=syscalls")
    assert re.search(r"over 5,000,000 events.*calls shorter than \d+ ns", viewer.text("#merged"))
    assert viewer.rows()[0]["Count"] == f"{calls:,}"
    column = viewer.pixels(viewer.point("? 7", 1000 * MS), 8, 8)
    assert column.count(viewer.colour("syscall")) == 4
    viewer.press("6", "j")
    assert viewer.details()["Duration"] == "8.00 ms (8,000,000 ns)"

    viewer.follow(f"location.hash = 'range={MS}-{MS + 160 * US}&table=syscalls'")
    assert "for the whole page" in viewer.text("#range")
    run_host(*shlex.split(viewer.text("#remake code")), cwd=scratch).check()
    viewer.open(scratch / "window.html", "table=syscalls")
    assert not viewer.each("#merged") and viewer.rows()[0]["Count"] == "100"


def test_a_page_of_one_moment_without_calls_explains_its_tables(viewer, scratch):
    forge = Forge(events="sched_switch")
    forge.packet(0, 0, 1000).switch(100, 0, 0, 7).switch(900, 7, 1, 0)
    viewer.open(make_page(forge.write(scratch / "trace"), "--begin=500ns", "--end=500ns"))
    for key, reason in [("2", "lacks events that 'syscalls' needs"), ("4", "that 'files' needs"),
                        ("6", "that 'stalls' needs"), ("7", "Record it with --profile"),
                        ("8", "needs sched_waking")]:
        viewer.press(key + "jl.bgcf+r")
        assert reason in viewer.text("#rows")


def test_a_long_queue_for_a_cpu_does_not_swell_the_page(scratch):
    """Each of 10,000 waits has 199 rivals, and each rival would be a step of a critical path."""
    forge = Forge()
    packet = forge.packet(0, 0, 11 * MS)
    for turn in range(10_000):
        packet.switch(turn * US + turn * turn % 997, turn and 1 + (turn - 1) % 200, 0,
                      1 + turn % 200)
    done = run_host("lttreport", "html", forge.write(scratch / "trace"), "-o-").check()
    assert "the page's critical paths do not say who had it" in done.stderr
    assert int(re.search(r'"name":"steps","rows":(\d+)', done.stdout)[1]) < 400_000


def test_a_damaged_page_says_so(viewer, page, scratch):
    (scratch / "damaged.html").write_text(
        re.sub(r'(id="data">.{100}).{40}', r"\1" + "A" * 40, page.read_text()))
    viewer.load((scratch / "damaged.html").as_uri())
    viewer.run('await (await import("ltt/main.js")).started.catch(() => 0)')
    assert "may be damaged" in viewer.text("#loading")
    viewer.errors.clear()


def least_contrast(viewer):
    """Of any text on the screen with what is behind it, by the formula of WCAG."""
    def luminance(colour):
        parts = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
        return 0.05 + sum(weight * (part / 12.92 if part <= 0.04045 else
                                    ((part + 0.055) / 1.055) ** 2.4)
                          for weight, part in zip((0.2126, 0.7152, 0.0722), parts))

    pairs = viewer.run("""
        const behind = element => {
            const colour = getComputedStyle(element).backgroundColor;
            return colour.startsWith("rgba") ? behind(element.parentElement) : colour;
        };
        return Array.from(document.querySelectorAll("body *"))
            .filter(element => element.offsetWidth && !element.children.length && element.innerText)
            .map(element => [getComputedStyle(element).color, behind(element)]);""")
    return min(max(map(luminance, pair)) / min(map(luminance, pair)) for pair in pairs)


def test_each_theme_is_readable(viewer, page):
    viewer.open(page)
    viewer.press("j")
    for theme, background, ratio in [("light", "#ffffff", 4.5), ("dark", "#14171c", 4.5),
                                     ("light-contrast", "#ffffff", 7),
                                     ("dark-contrast", "#000000", 7)]:
        viewer.press("m")
        assert viewer.fragment()["theme"] == theme
        assert viewer.pixels(viewer.point("child 24", 100 * MS)) == [background]
        assert least_contrast(viewer) >= ratio, theme


def test_a_desktop_with_forced_colours_gets_high_contrast(page):
    with (tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
          Viewer("firefox", Path(home), forced_colours=True) as viewer):
        viewer.open(page)
        assert viewer.each("html", "element.classList.contains('contrast')") == [True]
        assert len(set(viewer.each("#legend i", "getComputedStyle(element).backgroundColor"))) == 10
        assert least_contrast(viewer) >= 7
