// SPDX-License-Identifier: GPL-2.0
/* Every call that takes the name of a file, succeeding and failing. */
#include <linux/openat2.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/statfs.h>

#include "truth.h"

static int dir;

static void opens(void)
{
	struct open_how how = { .flags = O_RDWR | O_CREAT | O_CLOEXEC, .mode = 0604 };
	struct rlimit limit, none;
	int fd;

	topic("open");
	fd = CALL(OPEN("one", O_WRONLY | O_CREAT | O_EXCL, 0640));
	expect_open(fd, AT_FDCWD, "one", O_WRONLY | O_CREAT | O_EXCL, 0640);
	fd = CALL(openat, dir, "../one", O_RDONLY | O_NONBLOCK, 0);
	expect_open(fd, dir, "../one", O_RDONLY | O_NONBLOCK, 0);
	fd = CALL(openat2, dir, "two", &how, sizeof(how));
	expect_open(fd, dir, "two", how.flags, how.mode);
	fd = CALL(CREAT("dir//three", 0600));
	expect_open(fd, AT_FDCWD, "dir//three", O_WRONLY | O_CREAT | O_TRUNC, 0600);
	fd = CALL(OPEN("/dev/null", O_RDWR, 0));
	expect_open(fd, AT_FDCWD, "/dev/null", O_RDWR, 0);
	fd = CALL(OPEN("dir", O_RDWR | O_TMPFILE, 0600));
	expect_open(fd, AT_FDCWD, "dir", O_RDWR | O_TMPFILE, 0600);

	topic("failed_open");
	expect_open(FAIL(ENOENT, OPEN("absent", O_RDONLY, 0)), AT_FDCWD, "absent", O_RDONLY, 0);
	expect_open(FAIL(EBADF, openat, 99, "one", O_RDONLY, 0), 99, "one", O_RDONLY, 0);
	expect_open(FAIL(EISDIR, OPEN("dir", O_WRONLY, 0)), AT_FDCWD, "dir", O_WRONLY, 0);
	expect_open(FAIL(EFAULT, OPEN(NULL, O_RDONLY, 0)), AT_FDCWD, "", O_RDONLY, 0);

	must(getrlimit(RLIMIT_NOFILE, &limit));
	none = (struct rlimit){ 0, limit.rlim_max };
	must(setrlimit(RLIMIT_NOFILE, &none));
	expect_open(FAIL(EMFILE, OPEN("one", O_RDONLY, 0)), AT_FDCWD, "one", O_RDONLY, 0);
	must(setrlimit(RLIMIT_NOFILE, &limit));
}

static void expect_stat(int dirfd, const char *name, int flags, int fd)
{
	expect("fs_stat dirfd=%d filename='%s' flags=%d mode=%u size=%lld %s ret=0", dirfd,
	       name, flags, status_of(fd).st_mode, (long long)status_of(fd).st_size, identity_of(fd));
}

static void inquiries(void)
{
	int fd = make_file("dir/big", 5LL << 32), link;
	struct statx extended;
	struct stat status;

	must(symlink("dir/big", "pointer"));
	link = must(open("pointer", O_PATH | O_NOFOLLOW));

	topic("stat");
	CALL(STAT("pointer", &status));
	expect_stat(AT_FDCWD, "pointer", 0, fd);
	CALL(LSTAT("pointer", &status));
	expect_stat(AT_FDCWD, "pointer", AT_SYMLINK_NOFOLLOW, link);
	CALL(FSTAT(fd, &status));
	expect_stat(fd, "", AT_EMPTY_PATH, fd);
	CALL(FSTATAT(dir, "big", &status, 0));
	expect_stat(dir, "big", 0, fd);
	CALL(statx, dir, "big", AT_STATX_FORCE_SYNC, STATX_BASIC_STATS, &extended);
	expect_stat(dir, "big", AT_STATX_FORCE_SYNC, fd);
	FAIL(ENOENT, STAT("absent", &status));
	expect("fs_stat dirfd=%d filename='absent' flags=0 mode=0 size=0 dev=0 ino=0 ret=%d",
	       AT_FDCWD, -ENOENT);

	CALL(FSTATAT(fd, "", &status, AT_EMPTY_PATH));
	expect_stat(fd, "", AT_EMPTY_PATH, fd);
	CALL(statx, fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS, &extended);
	expect_stat(fd, "", AT_EMPTY_PATH, fd);

	topic("access");
	CALL(ACCESS("pointer", R_OK | W_OK));
	expect("fs_access dirfd=%d filename='pointer' mode=6 flags=0 ret=0", AT_FDCWD);
	FAIL(EACCES, faccessat, dir, "big", X_OK);
	expect("fs_access dirfd=%d filename='big' mode=1 flags=0 ret=%d", dir, -EACCES);
	FAIL(ENOENT, faccessat2, dir, "absent", F_OK, AT_EACCESS);
	expect("fs_access dirfd=%d filename='absent' mode=0 flags=%d ret=%d", dir,
	       AT_EACCESS, -ENOENT);
	FAIL(EFAULT, ACCESS(NULL, R_OK));
	expect("fs_access dirfd=%d filename='' mode=4 flags=0 ret=%d", AT_FDCWD, -EFAULT);
}

static void expect_named(const char *event, int dirfd, const char *name, int ret)
{
	expect("%s dirfd=%d filename='%s' ret=%d", event, dirfd, name, ret);
}

static void expect_two(const char *event, int old_dirfd, const char *from,
		       int new_dirfd, const char *to, int flags, int ret)
{
	expect("%s old_dirfd=%d old_name='%s' new_dirfd=%d new_name='%s' flags=%d ret=%d",
	       event, old_dirfd, from, new_dirfd, to, flags, ret);
}

static void directory_entries(void)
{
	make_file("a", 0);

	topic("entries");
	CALL(MKDIR("sub", 0750));
	expect("fs_mkdir dirfd=%d filename='sub' mode=%d ret=0", AT_FDCWD, 0750);
	FAIL(EEXIST, mkdirat, dir, "../sub", 01777);
	expect("fs_mkdir dirfd=%d filename='../sub' mode=%d ret=%d", dir, 01777, -EEXIST);

	CALL(LINK("a", "sub/b"));
	expect_two("fs_link", AT_FDCWD, "a", AT_FDCWD, "sub/b", 0, 0);
	CALL(linkat, AT_FDCWD, "a", dir, "c", AT_SYMLINK_FOLLOW);
	expect_two("fs_link", AT_FDCWD, "a", dir, "c", AT_SYMLINK_FOLLOW, 0);
	FAIL(EFAULT, LINK("a", NULL));
	expect_two("fs_link", AT_FDCWD, "a", AT_FDCWD, "", 0, -EFAULT);

	CALL(symlinkat, "no/where", dir, "d");
	expect("fs_symlink target='no/where' dirfd=%d filename='d' ret=0", dir);
	FAIL(EEXIST, SYMLINK("there", "a"));
	expect("fs_symlink target='there' dirfd=%d filename='a' ret=%d", AT_FDCWD, -EEXIST);

	CALL(RENAME("a", "e"));
	expect_two("fs_rename", AT_FDCWD, "a", AT_FDCWD, "e", 0, 0);
	CALL(RENAMEAT(dir, "c", AT_FDCWD, "f"));
	expect_two("fs_rename", dir, "c", AT_FDCWD, "f", 0, 0);
	FAIL(EEXIST, renameat2, AT_FDCWD, "e", dir, "d", RENAME_NOREPLACE);
	expect_two("fs_rename", AT_FDCWD, "e", dir, "d", RENAME_NOREPLACE, -EEXIST);

	expect_named("fs_rmdir", AT_FDCWD, "sub", FAIL(ENOTEMPTY, RMDIR("sub")));
	expect_named("fs_unlink", AT_FDCWD, "sub", FAIL(EISDIR, UNLINK("sub")));
	expect_named("fs_unlink", AT_FDCWD, "", FAIL(EFAULT, UNLINK(NULL)));
	expect_named("fs_unlink", AT_FDCWD, "sub/b", CALL(UNLINK("sub/b")));
	expect_named("fs_unlink", dir, "d", CALL(unlinkat, dir, "d", 0));
	expect_named("fs_rmdir", dir, "../sub", CALL(unlinkat, dir, "../sub", AT_REMOVEDIR));
}

static void attributes(void)
{
	int fd = make_file("dir/owned", 0);

	topic("attributes");
	expect_named("fs_lookup", dir, "owned", CALL(fchmodat, dir, "owned", 04711));
	expect("fs_chmod filename=%s mode=%d ret=0", path_of(fd), 04711);
	CALL(fchmod, fd, 0600);
	expect("fs_chmod filename=%s mode=%d ret=0", path_of(fd), 0600);
	expect_named("fs_lookup", AT_FDCWD, "absent", FAIL(ENOENT, CHMOD("absent", 0)));

	expect_named("fs_lookup", AT_FDCWD, "dir/owned", CALL(CHOWN("dir/owned", 70000, 12)));
	expect("fs_chown filename=%s owner=70000 group=12 ret=0", path_of(fd));
	CALL(FCHOWN(fd, -1, 13));
	expect("fs_chown filename=%s owner=%u group=13 ret=0", path_of(fd), UINT_MAX);

	expect_named("fs_lookup", AT_FDCWD, "dir/owned", CALL(TRUNCATE("dir/owned", 3LL << 32)));
	expect("fs_truncate filename=%s length=%lld ret=0", path_of(fd), 3LL << 32);
	CALL(FTRUNCATE(fd, 7));
	expect("fs_truncate filename=%s length=7 ret=0", path_of(fd));
	FAIL(EINVAL, FTRUNCATE(dir, 8));
	expect("fs_truncate filename=%s length=8 ret=%d", path_of(dir), -EINVAL);

	must(seteuid(1));
	FAIL(EPERM, fchmod, fd, 0666);
	expect("fs_chmod filename=%s mode=%d ret=%d", path_of(fd), 0666, -EPERM);
	FAIL(EPERM, FCHOWN(fd, 1, 2));
	expect("fs_chown filename=%s owner=1 group=2 ret=%d", path_of(fd), -EPERM);
	must(seteuid(0));
}

static void lookups(void)
{
	struct statfs file_system;
	char target[16];

	topic("lookup");
	CALL(readlinkat, dir, "../pointer", target, sizeof(target));
	expect_named("fs_lookup", dir, "../pointer", 0);
	expect_named("fs_lookup", AT_FDCWD, "dir", CALL(statfs, "dir", &file_system));
	expect_named("fs_lookup", dir, "big", CALL(utimensat, dir, "big", NULL, 0));
	expect_named("fs_lookup", dir, "fifo", CALL(mknodat, dir, "fifo", S_IFIFO | 0600, 0));
	expect_named("fs_lookup", AT_FDCWD, "absent", FAIL(ENOENT, chroot, "absent"));
	FAIL(EINVAL, umount2, "dir", 0);
	expect_named("fs_lookup", AT_FDCWD, "dir", 0);
}

static void directories(void)
{
	int here = must(open(".", O_RDONLY)), file = make_file("plain", 0);
	int mounts = must(open("/proc/self/ns/mnt", O_RDONLY));

	topic("chdir");
	expect_named("fs_lookup", AT_FDCWD, "dir/.", CALL(chdir, "dir/."));
	expect("fs_chdir filename=%s ret=0", path_of(dir));
	CALL(fchdir, here);
	expect("fs_chdir filename=%s ret=0", path_of(here));
	FAIL(ENOTDIR, fchdir, file);
	expect("fs_chdir filename=%s ret=%d", path_of(file), -ENOTDIR);
	expect_named("fs_lookup", AT_FDCWD, "absent", FAIL(ENOENT, chdir, "absent"));
	CALL(setns, mounts, CLONE_NEWNS);
	expect("fs_chdir filename=%s ret=0", quote(link_target("/proc/self/cwd")));
}

int main(void)
{
	dir = make_directory("dir");
	opens();
	inquiries();
	directory_entries();
	attributes();
	lookups();
	directories();
	return 0;
}
