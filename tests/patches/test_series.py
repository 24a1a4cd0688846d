# SPDX-License-Identifier: GPL-2.0
"""Exporting the series, applying it to a user's tree, and undoing that.

The tree is those of Debian's files that the series edits. The truth is what
git am makes of the export.
"""

import email
import email.policy
import os
import re
import shutil
import signal
import sys

import pytest

from checkout import Checkout, append, contents, edit, git, run
from harness import TOP

USER = {"GIT_AUTHOR_NAME": "Tést User", "GIT_AUTHOR_EMAIL": "user@example.org"}


def mails(directory):
    return [email.message_from_bytes(path.read_bytes(), policy=email.policy.default)
            for path in sorted(directory.glob("0*"))]


@pytest.fixture(scope="module")
def debian(tmp_path_factory):
    tree = tmp_path_factory.mktemp("debian")
    run(sys.executable, "-c",
        "import pathlib, sys; from patchset import common, plan, source; "
        "common.write_files(pathlib.Path(sys.argv[1]), "
        "source.read_debian('6.12', plan.Plan().edited()))", tree, cwd=TOP / "scripts")
    return tree


@pytest.fixture
def tree(debian, tmp_path):
    return shutil.copytree(debian, tmp_path / "my linux")


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path / "the checkout")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "the mail"


def test_apply_gives_what_git_am_makes_of_the_export(checkout, tree, out, tmp_path):
    mailed = shutil.copytree(tree, tmp_path / "mailed")
    checkout.export("6.12", out)
    git(mailed, "init")
    git(mailed, "add", ".")
    git(mailed, "commit", "-m", "base")
    git(mailed, "am", *sorted(out.glob("*.patch")))
    checkout.apply(tree)

    assert contents(tree, ignore=[".ltt-undo"]) == contents(mailed)
    assert ((tree / "kernel/ltt/builtin/flag.c").read_bytes()
            == (TOP / "kernel/builtin/flag.c").read_bytes())
    assert (tree / "Documentation/trace/ltt.rst").exists()
    assert "\n   ltt\n" in (tree / "Documentation/trace/index.rst").read_text()


def test_the_export_has_nothing_for_tests(checkout, out):
    checkout.export("6.12", out)
    text = "".join(path.read_text() for path in out.glob("0*"))
    assert "HAVE_LTT" in text
    assert not re.search(r"QEMU_WORKAROUND|NMI_TEST|ltt/tests|b/\S*\.(target|config)\n", text)


def test_the_cover_letter_has_the_figures_of_the_manual(checkout, out):
    manual = checkout.top / "docs/performance.md"
    manual.write_text(re.sub(r"\| `getppid` \|.*", "| `getppid` | 7,001 | 7,003 | 2 |",
                             manual.read_text()))
    checkout.export("6.12", out)
    cover, *patches = mails(out)
    assert cover["Subject"].startswith(f"[PATCH 00/{len(patches)}] ltt: ")
    assert re.search(r"getppid +7,001 +7,003 +2\n", cover.get_content())
    assert not re.search(r"\*\*\*|@table|@base|SPDX", cover.get_content())


def test_the_author_is_the_user_who_signs_only_on_request(checkout, out):
    identity = "Tést User <user@example.org>"
    for options in [], ["--signoff"]:
        checkout.export(*options, "6.12", out, env=USER)
        assert {str(mail["From"]) for mail in mails(out)} == {identity}
        assert ({f"Signed-off-by: {identity}" in path.read_text() for path in out.glob("*.patch")}
                == {bool(options)})


def test_without_an_identity_the_project_is_the_author_and_nobody_signs(checkout, out):
    assert "user.name" in checkout.export("--signoff", "6.12", out, status=1)
    checkout.export("6.12", out)
    assert {str(mail["From"]) for mail in mails(out)} == {"The ltt project <ltt@ltt.invalid>"}


def test_the_users_git_settings_do_not_shape_the_export(checkout, out, tmp_path):
    (tmp_path / "config").write_text("[diff]\nnoprefix\n[format]\nsignoff\nsuffix = .txt\n")
    checkout.export("6.12", out, env={"GIT_CONFIG_GLOBAL": str(tmp_path / "config")})
    text = min(out.glob("*.patch")).read_text()
    assert "\n+++ b/include/" in text and "Signed-off-by" not in text


def test_an_export_replaces_an_earlier_one_but_not_the_users_work(checkout, out):
    checkout.export("6.12", out)
    count = len(mails(out))
    edit(checkout.top / "export/plan.ini", "subject = ltt: ", "subject = ltt: newly ")
    checkout.export("6.12", out)
    assert len(mails(out)) == count and "newly" in mails(out)[1]["Subject"]

    append(out / "0000-cover-letter.txt", "P.S.\n")
    before = contents(out)
    assert "0000-cover-letter.txt" in checkout.export("6.12", out, status=1)
    assert contents(out) == before


def test_an_export_for_the_users_tree_names_its_release(checkout, tree, out):
    (tree / "Makefile").write_text("VERSION = 6\nPATCHLEVEL = 12\nSUBLEVEL = 999\n")
    checkout.export("--tree", tree, "6.12", out)
    assert "made for Linux 6.12.999." in mails(out)[0].get_content()


def test_a_file_without_a_place_stops_the_export(checkout, out):
    (checkout.top / "kernel/stray.c").touch()
    assert "no place for:\n  kernel/ltt/stray.c" in checkout.export("6.12", out, status=1)
    assert not out.exists()


def test_undo_restores_the_tree_after_the_checkout_has_moved_on(checkout, tree):
    (tree / "fs/open.c").chmod(0o440)
    before = contents(tree)
    checkout.apply("~/my linux/", env={"HOME": str(tree.parent)})
    assert contents(tree) != before
    for part in "patches", "export", "kernel":
        shutil.rmtree(checkout.top / part)
    checkout.apply("--undo", ".", cwd=tree)
    assert contents(tree) == before


def test_apply_does_not_write_through_hard_links(checkout, tree, tmp_path):
    before = contents(tree)
    checkout.apply(shutil.copytree(tree, tmp_path / "linked", copy_function=os.link))
    assert contents(tree) == before


def test_undo_keeps_other_edits_and_files(checkout, tree):
    original = (tree / "fs/open.c").read_text()
    checkout.apply(tree)
    append(tree / "fs/open.c", "/* mine */\n")
    (tree / "kernel/ltt/builtin/flag.o").touch()
    message = checkout.apply("--undo", tree)
    assert (tree / "fs/open.c").read_text() == original + "/* mine */\n"
    assert [path.name for path in (tree / "kernel/ltt").rglob("*")] == ["builtin", "flag.o"]
    assert "fs/open.c" in message and "kernel/ltt/" in message
    checkout.apply(tree)


@pytest.mark.parametrize("name, old", [("kernel/fork.c", "ltt_flag_inherit(p);"),
                                       ("kernel/ltt/builtin/flag.c", "flag_users")])
def test_undo_refuses_to_lose_an_edit(checkout, tree, tmp_path, name, old):
    before = contents(tree)
    checkout.apply(tree)
    edit(tree / name, old, f"/* mine */ {old}")
    assert name in checkout.refuses("--undo", tree)

    (tree / name).rename(tmp_path / "saved")
    checkout.apply("--undo", tree)
    assert contents(tree) == before


def test_one_bad_hunk_changes_nothing(checkout, tree):
    edit(tree / "kernel/fork.c", "syscall_tracepoint_update(p);", "something_else(p);")
    assert ("entry-flag.patch: the change to kernel/fork.c:copy_process does not match"
            in checkout.refuses(tree))


def test_a_hunk_that_fits_twice_is_not_guessed_at(checkout, tree):
    append(tree / "kernel/fork.c", (tree / "kernel/fork.c").read_text())
    assert "could go in several places" in checkout.refuses(tree)


@pytest.mark.parametrize("name, text, cause", [
    ("Makefile", "all:\n", "not the top of a kernel's source"),
    ("kernel/fork.c", None, "headers are not enough"),
    ("fs/open.c", None, "fs/open.c:do_sys_openat2 is in a file that the tree lacks"),
    ("include/linux/ltt.h", "mine\n", "patched already: it has include/linux/ltt.h"),
    ("kernel/ltt", "mine\n", "cannot make files in"),
    (".ltt-undo", "mine\n", "is damaged"),
])
def test_an_unfit_tree_is_refused(checkout, tree, name, text, cause):
    if text:
        (tree / name).write_text(text)
    else:
        (tree / name).unlink()
    assert cause in checkout.refuses(tree)


def test_apply_goes_by_what_fits_and_says_what_is_untested(checkout, tree):
    (tree / "Makefile").write_text("VERSION = 6\nPATCHLEVEL = 13\nSUBLEVEL = 1\n")
    assert "has not been tested on Linux 6.13" in checkout.apply(tree)
    assert "ltt_flag_inherit(p);" in (tree / "kernel/fork.c").read_text()


def test_apply_names_the_architectures_that_are_untested_on_that_version(checkout, tree):
    assert "tested" not in checkout.apply(tree)
    checkout.apply("--undo", tree)
    (tree / "Makefile").write_text("VERSION = 7\nPATCHLEVEL = 3\nSUBLEVEL = 1\n")
    assert ("arm, powerpc, riscv, s390 fits, but has not been tested on Linux 7.3"
            in checkout.apply(tree))


def test_a_port_that_does_not_fit_is_left_out_whole(checkout, tree):
    (tree / "arch/powerpc/mm/fault.c").write_text("rewritten\n")
    assert "do not fit: powerpc\n" in checkout.apply(tree)
    assert "HAVE_LTT" not in (tree / "arch/powerpc/Kconfig").read_text()
    assert not (tree / "kernel/ltt/arch/powerpc").exists()
    assert "HAVE_LTT" in (tree / "arch/s390/Kconfig").read_text()


def test_an_exported_patch_says_how_it_was_backported(checkout, out):
    checkout.export("6.12", out)
    [mail] = [mail for mail in mails(out) if "fs: trace open" in mail["Subject"]]
    assert "[ There is no FD_PREPARE()" in mail.get_content()
    assert "Replaces:" not in mail.get_content()


def test_neither_direction_runs_twice(checkout, tree):
    assert "nothing to undo" in checkout.refuses("--undo", tree)
    checkout.apply(tree)
    assert "is already patched" in checkout.refuses(tree)


@pytest.mark.parametrize("count", [2, 30, 100])
def test_undo_mends_a_killed_apply(checkout, tree, count):
    before = contents(tree)
    checkout.accident(signal.SIGKILL, count, tree, status=-signal.SIGKILL)
    assert "partly patched" in checkout.refuses(tree)
    checkout.apply("--undo", tree)
    assert contents(tree) == before


def test_undo_finishes_a_killed_undo(checkout, tree):
    before = contents(tree)
    checkout.apply(tree)
    checkout.accident(signal.SIGKILL, 10, "--undo", tree, status=-signal.SIGKILL)
    checkout.apply("--undo", tree)
    assert contents(tree) == before


def test_a_signal_waits_until_the_tree_is_whole(checkout, tree):
    checkout.accident(signal.SIGTERM, 30, tree, status=-signal.SIGTERM)
    assert "is already patched" in checkout.refuses(tree)


@pytest.mark.parametrize("count", [1, 100])
def test_a_full_disk_leaves_the_tree_as_it_was(checkout, tree, count):
    before = contents(tree)
    assert "No space left" in checkout.accident("full", count, tree, status=1)
    assert contents(tree) == before


def test_check_series_finds_an_unused_patch(checkout):
    (checkout.top / "patches/stray.patch").touch()
    assert "patches/stray.patch" in checkout.run("check-series", "6.12", status=1)


def test_check_series_finds_a_checkpatch_error(checkout):
    edit(checkout.top / "patches/fs-pipe.patch", "+\ttrace_fs_pipe(fd, flags, error);",
         "+#define SUM 1 + 1")
    (checkout.top / "patches/series").write_text("fs-pipe.patch\n")
    (checkout.top / "tests/kernel-patches/series").write_text("")
    (checkout.top / "export/plan.ini").write_text("[test-only]\nfiles = *\n")
    for path in checkout.top.rglob("*.patch"):
        if path.name != "fs-pipe.patch":
            path.unlink()
    assert re.search(r"fs/pipe.c:\d+: ERROR:COMPLEX_MACRO",
                     checkout.run("check-series", "6.12", status=1))
