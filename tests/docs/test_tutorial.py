# SPDX-License-Identifier: GPL-2.0
"""The tutorial's own commands reveal each cause that it plants.

The output that the page shows has to pass the same checks.
"""

import re
import shlex

import pytest

from harness import TOP, run_host, target

pytestmark = pytest.mark.host_side

PAGE = (TOP / "docs/tutorial.md").read_text()


def blocks(title, language):
    section, = (text for text in PAGE.split("\n## ")
                if text.startswith(f"{title}\n"))
    return "".join(re.findall(rf"^```{language}\n(.*?)^```$", section,
                              re.MULTILINE | re.DOTALL))


def tables(text):
    """Each heading's words, with those of the rows under it."""
    found = {}
    for line in text.splitlines():
        if line.isupper():
            rows = found[tuple(line.split())] = []
        elif found:
            rows.append(line.split())
    return found


def column(text, name):
    """It must come before any heading or value of two words."""
    return [row[heading.index(name)] for heading, rows in tables(text).items()
            if name in heading for row in rows]


@pytest.fixture
def follow(scratch, flavour):
    """follow(TITLE) gives what that section prints, and what it shows."""
    if flavour == "vanilla":
        pytest.skip("the unpatched kernel has no tracer")

    def outputs(title):
        options = shlex.join(target.lttvm_options)
        # The package of this name would start a service. redis-tools has the same program.
        (scratch / "redis-server").symlink_to("/usr/bin/redis-check-rdb")
        # The target's options take the place of the page's --stock.
        prologue = f'PATH=$PATH:$PWD; lttvm() {{ command lttvm {options} "${{@:2}}"; }}\n'
        printed = run_host("bash", "-ec", prologue + blocks(title, "sh"),
                           cwd=scratch).check().stdout
        shown = blocks(title, "text")
        assert list(tables(printed)) == list(tables(shown))
        return printed, shown

    return outputs


def test_the_file_that_hides_the_profile_is_found(follow):
    for text in follow("Which file did it read?"):
        assert re.findall(r'/home/(\.\w+)", O_RDONLY\) = (-1 ENOENT|\d)', text) \
            == [(".bash_profile", "-1 ENOENT"), (".bash_login", "3")]


def test_the_reads_of_one_byte_are_found(follow, scratch):
    texts = follow("Where does the time go?")
    size = (scratch / "access.log").stat().st_size
    for text in texts:
        assert sorted(column(text, "COMM")[:4]) == ["count", "count", "grep", "uniq"]
        assert int(column(text, "COUNT")[0]) > size
        # The last finds the end of the pipe.
        assert str(size + 1) in column(text, "READS")


def test_the_holder_of_the_lock_is_found(follow):
    for text in follow("Catching a rare stall"):
        waiter, holder = re.search(
            r"(\d+)  flock +flock .* upload (\d+) .*/tmp/db\.lock\n", text).groups()
        assert re.search(rf"\./handle 10\n *{holder} .* \./upload\n"
                         rf" *{waiter} .* \./handle 11\n", text)


def test_the_script_that_stalls_the_server_is_found(follow):
    for text in follow("What stalled the server?"):
        assert column(text, "COMM")[0] == "redis-server"
        assert "lua_pcall < luaCallFunction < evalGenericCommand" in text
