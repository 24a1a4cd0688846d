# SPDX-License-Identifier: GPL-2.0
"""What the manual points to exists, and the README points to all of it."""

import re

import pytest

from harness import TOP, run_host

README = TOP / "README.md"
PAGES = [README, *sorted(TOP.glob("docs/*.md"))]

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.M | re.S)


def links(page):
    """The local ones, as (file, anchor)."""
    return [((page.parent / name).resolve() if name else page, anchor)
            for name, anchor in re.findall(r"\]\(([^#:()]*)#?([\w-]*)\)", prose(page))]


def anchors(page):
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", prose(page), re.M)}


@each_page
def test_links_lead_somewhere(page):
    assert not [f"{file.name}#{anchor}" for file, anchor in links(page)
                if not file.is_file() or anchor and anchor not in anchors(file)]


@each_page
def test_the_scripts_that_are_named_exist(page):
    """Other directories share their names with the kernel's, as does one script."""
    named = re.findall(r"(?<![\w/.-])(?:scripts|bench|packaging|tools)/[\w/.*-]*[\w*]",
                       page.read_text())
    assert not [name for name in named
                if name != "scripts/config" and not any(TOP.glob(name))]


@each_page
def test_the_goals_that_are_named_exist(page):
    goals = re.findall(r"^([a-z][\w -]*):(?!=)", (TOP / "Makefile").read_text(), re.M)
    named = re.findall(r"(?:`|^    |sudo )make ([a-z][\w-]*)", page.read_text(), re.M)
    assert set(named) - {"olddefconfig"} <= set(" ".join(goals).split())


def test_the_functions_that_the_design_names_exist():
    named = set(re.findall(r"`(\w+)\(\)`", (TOP / "docs/design.md").read_text()))
    called = run_host("git", "grep", "-ohE", r"\w+\(", "kernel", "fs", "probes", cwd=TOP).check()
    assert not named - set(called.stdout.replace("(", "").split())


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*?\]\((docs/.*?)\)", README.read_text(), re.M)
    assert sorted(TOP / name for name in listed) == PAGES[1:]


def test_the_readme_places_every_directory():
    layout = README.read_text().partition("\n## Layout\n")[2]
    tracked = run_host("git", "ls-files", cwd=TOP).check().stdout
    assert not {name for name in re.findall(r"^\w+/", tracked, re.M) if name not in layout}
