# SPDX-License-Identifier: GPL-2.0
"""How a patch finds its place in another kernel, and editing the series with git.

The kernel is a stand-in with two functions that look alike, as syscalls do.
"""

import pytest

from checkout import Checkout, contents, edit

BODY = "{\n\tlock();\n\tcheck();\n\twork();\n\tunlock();\n\treturn 0;\n}\n"
OPEN = "int sys_open(void)\n" + BODY
CLOSE = "int sys_close(void)\n" + BODY.replace("check", "other")
HEAD = "Subject: [PATCH] fs: trace open\n\nWhy.\n{}---\n--- a/fs/open.c\n+++ b/fs/open.c\n"
PATCH = HEAD.format("") + ("@@ -3,6 +3,7 @@ int sys_open(void)\n \tlock();\n \tcheck();\n"
                           " \twork();\n+\ttrace();\n \tunlock();\n \treturn 0;\n }\n")
GIT = "git -c user.name=Test -c user.email=test@example.org"


class Project(Checkout):
    def __init__(self, root):
        super().__init__(root / "the checkout")
        self.tree = root / "my linux"
        self.env = {"LTT_CACHE": str(root / "cache")}
        for path in [*self.top.rglob("*.patch")]:
            path.unlink()
        self.write("patches/series", "open.patch\n")
        self.write("patches/open.patch", PATCH)
        self.write("tests/kernel-patches/series", "")
        self.write("export/plan.ini", "[test-only]\nfiles = *\n")
        self.write(self.tree / "Makefile", "VERSION = 9\nPATCHLEVEL = 0\nSUBLEVEL = 0\n")
        self.write(self.tree / "kernel/fork.c", "one\ntwo\n")
        self.kernel(OPEN)

    def write(self, name, text):
        (self.top / name).parent.mkdir(parents=True, exist_ok=True)
        (self.top / name).write_text(text)

    def kernel(self, function):
        self.write(self.tree / "fs/open.c", f"{function}\n{CLOSE}")

    def backport(self, trailers, line, name="old"):
        self.write(f"patches/backports/open/{name}.patch", HEAD.format(trailers)
                   + f"@@ -3,2 +3,3 @@\n \tcheck();\n+\t{name}_trace();\n \t{line}\n")

    def patched(self):
        self.apply(self.tree)
        return (self.tree / "fs/open.c").read_text()

    def session(self, script, **keywords):
        return self.run("edit-patches", "--tree", self.tree, "sh", "-ec", script, env=self.env,
                        **keywords)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_one_line_on_each_side_is_enough_in_the_same_function(project):
    changed = OPEN.replace("check", "verify")
    project.kernel(changed)
    assert project.patched() == changed.replace("\tunlock", "\ttrace();\n\tunlock") + "\n" + CLOSE


def test_a_hunk_does_not_move_to_a_function_that_looks_alike(project):
    project.kernel(OPEN.replace("work", "labour"))
    assert "fs/open.c:sys_open does not match" in project.refuses(project.tree)


def test_two_places_in_the_function_are_not_guessed_between(project):
    project.kernel(OPEN.replace("\tcheck();\n\twork();\n\tunlock();\n",
                                "\twork();\n\tunlock();\n\tlock();\n" * 2))
    assert "fs/open.c:sys_open" in project.refuses(project.tree)


def test_a_backport_stands_in_only_where_the_patch_does_not_fit(project):
    project.backport("Replaces: fs/open.c:sys_open\n", "work();", "unwanted")
    project.backport("Replaces: fs/open.c:sys_open\n", "labour();")
    assert "_trace" not in project.patched()
    project.apply("--undo", project.tree)
    project.kernel(OPEN.replace("work", "labour"))
    assert project.patched().count("trace") == 1
    assert "old_trace();\n\tlabour" in (project.tree / "fs/open.c").read_text()


def test_a_function_that_has_changed_does_not_count_as_lacking(project):
    project.backport("Lacks: fs/open.c:sys_open\n", "labour();")
    project.kernel(OPEN.replace("work", "labour"))
    assert "does not match" in project.refuses(project.tree)
    project.kernel(OPEN.replace("work", "labour").replace("sys_open", "do_open"))
    assert "old_trace" in project.patched()


def test_a_malformed_patch_is_refused_by_name(project):
    edit(project.top / "patches/open.patch", " \tunlock", "unlock")
    assert "patches/open.patch: the hunk" in project.refuses(project.tree)


def test_saving_without_an_edit_changes_nothing(project):
    before = contents(project.top / "patches")
    assert "no commit has changed" in project.session("git save")
    assert contents(project.top / "patches") == before


def test_an_amended_commit_is_saved_with_a_file_that_was_not_tracked(project):
    project.session("sed -i 's/trace()/trace(1)/' fs/open.c; echo three >>kernel/fork.c; "
                    f"git add fs kernel; {GIT} commit --amend --no-edit; git save")
    assert "\ttrace(1);\n" in project.patched()
    assert (project.tree / "kernel/fork.c").read_text() == "one\ntwo\nthree\n"


def test_a_new_commit_becomes_a_backport(project):
    project.kernel(OPEN.replace("work", "labour"))
    message = project.session(
        "sed -i 's/labour();/&\\n\\told_trace();/' fs/open.c; "
        f"{GIT} commit -a -m 'fs: trace open' -m 'It is older.' "
        "-m 'Replaces: fs/open.c:sys_open\nFile: patches/backports/open/old.patch'; git save")
    assert "the commits lack these changes" in message
    assert (project.top / "patches/open.patch").read_text() == PATCH
    assert "\tlabour();\n\told_trace();\n" in project.patched()


@pytest.mark.parametrize("script, cause", [
    ("", "not committed yet"),
    (f"{GIT} commit -am mine", "needs a line such as 'File: patches/NAME.patch'"),
    (f"{GIT} commit -am mine -m 'File: ../mine.patch'", "needs a line such as"),
    (f"{GIT} commit -am mine -m 'File: patches/open.patch'", "two commits name"),
])
def test_what_cannot_be_saved_is_refused(project, script, cause):
    before = contents(project.top / "patches")
    assert cause in project.session(f"echo more >>fs/open.c\n{script}\ngit save", status=1)
    assert contents(project.top / "patches") == before


def test_a_patch_is_not_saved_from_a_kernel_that_takes_only_part_of_it(project):
    project.backport("Replaces: fs/open.c:sys_open\n", "labour();")
    project.kernel(OPEN.replace("work", "labour"))
    assert "takes only a part" in project.session(
        f"git reset --hard HEAD~; echo more >>fs/open.c; {GIT} commit -a --amend --no-edit; "
        "git save", status=1)
    assert (project.top / "patches/open.patch").read_text() == PATCH
