// SPDX-License-Identifier: GPL-2.0
/*
 * wander SEED STEPS
 *
 * Processes with different roots take turns to change one tree at random. After
 * each step, one of them probes a descriptor or its working directory with a call
 * that fails, and notes every path by which the host reaches that inode.
 *
 * The work directory must have jail/ and merged/ to be roots, and alias/, which
 * is a bind mount of jail/a.
 */
#include <dirent.h>
#include <sys/mount.h>

#include "truth.h"

#define SLOTS	5

enum role { ON_HOST, CHROOTED, PIVOTED, IN_OVERLAY, NR_ROLES };

static enum role role;
static int slots[SLOTS], top, proc;
static char *here;

static char *any_name(void)
{
	static const char *const parts[] = { "a", "b", "c", "a", "b", "c", "m" };
	char *name = format("%s", parts[random() % ARRAY_SIZE(parts)]);

	while (random() % 2 && strlen(name) < 5)
		name = format("%s/%s", name, parts[random() % ARRAY_SIZE(parts)]);
	if (random() % 2)
		return name;
	if (role != ON_HOST)
		return format("/%s", name);
	return format("%s/%s/%s", here, random() % 3 ? "jail" : "alias", name);
}

static bool is_same(const struct stat *one, const struct stat *other)
{
	return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

/* @top was opened on the host, so this follows the host's mounts whatever our root is. */
static char *find(int parent, const char *name, const char *path, const struct stat *wanted)
{
	struct dirent *entry;
	struct stat status;
	DIR *directory;
	char *found;

	if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW))
		return "";
	found = is_same(&status, wanted) ? format("%s\n", path) : "";
	directory = S_ISDIR(status.st_mode) ? fdopendir(openat(parent, name, O_RDONLY)) : NULL;
	while (directory && (entry = readdir(directory)))
		if (entry->d_name[0] != '.')
			found = format("%s%s", found,
				       find(dirfd(directory), entry->d_name,
					    format("%s/%s", path, entry->d_name), wanted));
	if (directory)
		closedir(directory);
	return found;
}

static void note_names(int number, const char *kind, const struct stat *status, const char *link)
{
	char seen[PATH_MAX] = "";

	if (link)
		must(readlinkat(proc, link, seen, sizeof(seen) - 1));
	note("probe number=%d kind=%s on_host=%d names=%s seen=%s", number, kind, role == ON_HOST,
	     quote(find(top, ".", here, status)), quote(seen));
}

static void probe(int number)
{
	const int fd = slots[random() % SLOTS];
	struct stat status;

	if (fd && random() % 3) {
		syscall(SYS_flock, fd, number << 8);
		status = status_of(fd);
		note_names(number, "descriptor", &status, format("self/fd/%d", fd));
	} else {
		syscall(SYS_faccessat, AT_FDCWD, format("probe%d", number), F_OK);
		must(fstatat(AT_FDCWD, "", &status, AT_EMPTY_PATH));
		note_names(number, "directory", &status, "self/cwd");
	}
}

static void keep(int fd)
{
	int *slot = &slots[random() % SLOTS];

	if (fd < 0)
		return;
	if (*slot)
		close(*slot);
	*slot = fd;
}

/* The mode tells the call apart in the log. */
static void make_numbered(const char *name, int number)
{
	struct stat status;

	if (!syscall(SYS_mkdirat, AT_FDCWD, name, number) && !lstat(name, &status))
		note_names(number, "made", &status, NULL);
}

/* A rename onto another link of the same file does nothing, and no event shows that. */
static void move(const char *from, const char *to)
{
	struct stat one, other;

	if (lstat(from, &one) || lstat(to, &other) || !is_same(&one, &other))
		renameat2(AT_FDCWD, from, AT_FDCWD, to, random() % 4 ? 0 : RENAME_EXCHANGE);
}

static int step(int number)
{
	const char *name = any_name(), *other = any_name();

	switch (random() % 14) {
	case 0 ... 2:
		make_numbered(name, number);
		return 0;
	case 3:
		keep(open(name, O_CREAT | O_RDWR, 0644));
		return 0;
	case 4 ... 5:
		keep(open(name, O_RDONLY));
		return 0;
	case 6:
		return remove(name);
	case 7 ... 9:
		move(name, other);
		return 0;
	case 10:
		return random() % 2 ? link(name, other) : symlink(other + strlen(other) - 1, name);
	case 11:
		keep(dup(slots[random() % SLOTS] ?: -1));
		return 0;
	default:
		return chdir(role != ON_HOST && !(random() % 4) ? ".." : name);
	}
}

static void move_in(void)
{
	if (role == PIVOTED) {
		must(unshare(CLONE_NEWNS));
		must(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
		must(mount("jail", "jail", NULL, MS_BIND, NULL));
		must(mount("private", "jail/m", "tmpfs", 0, NULL));
	}
	must(chdir(role == IN_OVERLAY ? "merged" : "jail"));
	if (role == PIVOTED) {
		must(syscall(SYS_pivot_root, ".", "."));
		must(umount2(".", MNT_DETACH));
	} else if (role != ON_HOST) {
		must(chroot("."));
	}
}

int main(int argc, char **argv)
{
	int turns[NR_ROLES][2], done[2], number, status = 0;

	if (argc != 3)
		errx(2, "usage: wander SEED STEPS");
	here = getcwd(NULL, 0);
	top = must(open(".", O_RDONLY));
	proc = must(open("/proc", O_RDONLY));
	must(pipe(done));
	must(mount("shared", "jail/m", "tmpfs", 0, NULL));
	for (role = 0; role < NR_ROLES; role++) {
		must(pipe(turns[role]));
		if (must(fork()))
			continue;
		srandom(atoi(argv[1]) * NR_ROLES + role);
		move_in();
		while (must(write(done[1], "", 1)) &&
		       must(read(turns[role][0], &number, sizeof(number))) &&
		       number) {
			step(number);
			probe(number);
		}
		return 0;
	}
	close(done[1]);
	for (int i = 0; i < NR_ROLES; i++)
		must(read(done[0], &(char){ 0 }, 1));

	srandom(atoi(argv[1]));
	for (number = 1; number <= atoi(argv[2]); number++) {
		must(write(turns[random() % NR_ROLES][1], &number, sizeof(number)));
		must(read(done[0], &(char){ 0 }, 1));
	}
	for (int i = 0; i < NR_ROLES && !status; i++) {
		must(write(turns[i][1], &(int){ 0 }, sizeof(int)));
		must(wait(&status));
	}
	return !!status;
}
