// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "dir.h"
#include "error.h"
#include "lib/names.h"
#include "lib/values.h"

#define OPEN_DIR	(O_RDONLY | O_DIRECTORY | O_CLOEXEC)

DIR *dir_list(int fd, const char *name)
{
	int own = openat(fd, name, OPEN_DIR | O_NOFOLLOW);
	DIR *list = own < 0 ? NULL : fdopendir(own);

	if (!list)
		close_fd(&own);
	return list;
}

const char *dir_next(DIR *list)
{
	struct dirent *entry;

	do {
		entry = readdir(list);
	} while (entry && (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..")));
	return entry ? entry->d_name : NULL;
}

static int check_empty(int fd)
{
	DIR *list = dir_list(fd, ".");
	const char *name;

	if (!list)
		return -1;
	/* The root of a fresh file system counts as empty. */
	do {
		name = dir_next(list);
	} while (name && !strcmp(name, "lost+found"));
	closedir(list);
	errno = ENOTEMPTY;
	return name ? -1 : 0;
}

/* Returns the new directory's descriptor, or sets errno. */
static int make_dir(int parent, const char *name, const struct owner *owner)
{
	int fd;

	if (mkdirat(parent, name, 0700))
		return -1;

	/* Whoever can write to the parent may have put another in its place. */
	fd = openat(parent, name, OPEN_DIR | O_NOFOLLOW);
	if (fd >= 0 && (check_empty(fd) || owner_give(owner, fd)))
		close_fd(&fd);
	return fd;
}

/* The rule of fs.protected_symlinks, which may be off. */
static bool is_planted_link(int parent, const char *name, const struct owner *owner)
{
	const mode_t shared = S_ISVTX | 0002;
	struct stat link, dir;

	return !fstatat(parent, name, &link, AT_SYMLINK_NOFOLLOW) && S_ISLNK(link.st_mode) &&
	       !fstat(parent, &dir) && (dir.st_mode & shared) == shared &&
	       link.st_uid != dir.st_uid && link.st_uid != geteuid() && link.st_uid != owner->uid;
}

/* Move dir->fd down to @name, which is made if it is missing. */
static int descend(struct dir *dir, const char *name, const char *path)
{
	int fd = make_dir(dir->fd, name, &dir->owner);

	dir->created = fd >= 0;
	if (fd < 0 && errno == EEXIST) {
		if (is_planted_link(dir->fd, name, &dir->owner))
			return fail("cannot create %s: '%s' is another user's symbolic link",
				    path, name);
		fd = openat(dir->fd, name, O_PATH | O_DIRECTORY | O_CLOEXEC);
	}
	if (fd < 0)
		return fail("cannot create %s: %m", path);
	close(dir->fd);
	dir->fd = fd;
	return 0;
}

static int walk(struct dir *dir, const char *path)
{
	char copy[PATH_MAX], *rest = copy;

	if (strlen(path) >= sizeof(copy))
		return fail("cannot create %s: %s", path, strerror(ENAMETOOLONG));
	copy_string(copy, path, sizeof(copy));

	dir->fd = open(*path == '/' ? "/" : ".", O_PATH | O_CLOEXEC);
	if (dir->fd < 0)
		return fail("cannot create %s: %m", path);
	while (rest) {
		const char *name = strsep(&rest, "/");

		if (*name && strcmp(name, ".") && descend(dir, name, path))
			return -1;
	}

	if (!check_empty(dir->fd))
		return 0;
	if (errno == ENOTEMPTY)
		return fail("%s exists and is not empty; a trace is never overwritten", path);
	return fail("cannot use %s: %m", path);
}

static void set_path(struct dir *dir, const char *path)
{
	if (!realpath(path, dir->path))
		copy_string(dir->path, path, sizeof(dir->path));
}

int dir_create(struct dir *dir, const char *path)
{
	char *expanded;
	int error;

	*dir = (struct dir){ .fd = -1, .owner = owner_of_sudo() };
	if (!*path)
		return fail("the name of the output directory is empty");
	if (value_is_stdout(path))
		return fail(VALUE_STDOUT_IS_NO_DIRECTORY);

	expanded = value_expand_path(path);
	if (!expanded)
		return fail("out of memory");
	error = walk(dir, expanded);
	if (error)
		dir_close(dir);
	else
		set_path(dir, expanded);
	free(expanded);
	return error;
}

int dir_create_default(struct dir *dir, const char *label)
{
	char name[NAME_MAX], date[32];
	time_t now = time(NULL);
	int length;

	*dir = (struct dir){ .created = true, .owner = owner_of_sudo() };
	strftime(date, sizeof(date), "%Y%m%d-%H%M%S", localtime(&now));
	length = snprintf(name, sizeof(name), "ltt-%s-%s", label, date);
	for (unsigned int n = 2;; n++) {
		dir->fd = make_dir(AT_FDCWD, name, &dir->owner);
		if (dir->fd >= 0)
			break;
		if (errno != EEXIST)
			return fail("cannot create ./%s: %m; choose another place with -o", name);
		snprintf(name + length, sizeof(name) - length, "-%u", n);
	}
	set_path(dir, name);
	return 0;
}

int dir_create_child(struct dir *child, const struct dir *parent, const char *name)
{
	size_t length = strlen(parent->path);

	*child = *parent;
	child->created = true;
	snprintf(child->path + length, sizeof(child->path) - length, "/%s", name);
	child->fd = make_dir(parent->fd, name, &parent->owner);
	return child->fd < 0 ? fail("cannot create %s: %m", child->path) : 0;
}

int dir_create_file(const struct dir *dir, const char *name)
{
	int fd = openat(dir->fd, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd >= 0 && owner_give(&dir->owner, fd))
		close_fd(&fd);
	return fd < 0 ? fail("cannot create %s/%s: %m", dir->path, name) : fd;
}

int dir_create_numbered(struct dir *child, const struct dir *parent, const char *prefix,
			int digits, u32 *number)
{
	char name[NAME_MAX];

	do {
		snprintf(name, sizeof(name), "%s%0*u", prefix, digits, ++*number);
		if (!dir_create_child(child, parent, name))
			return 0;
	} while (errno == EEXIST && *number < UINT32_MAX);
	return -1;
}

int dir_claim_file(const struct dir *dir, const char *name)
{
	int fd = dir_create_file(dir, name);
	char aside[NAME_MAX];
	struct stat file;
	unsigned int n = 0;

	if (fd >= 0 || errno != EEXIST)
		return fd;
	do {
		snprintf(aside, sizeof(aside), "%s.~%u~", name, ++n);
	} while (!fstatat(dir->fd, aside, &file, AT_SYMLINK_NOFOLLOW));
	if (renameat(dir->fd, name, dir->fd, aside))
		return fail("cannot move %s/%s out of the way: %m", dir->path, name);
	return dir_create_file(dir, name);
}

int dir_remove_trace(const struct dir *parent, const char *name)
{
	DIR *list = dir_list(parent->fd, name);
	const int fd = list ? dirfd(list) : -1;
	int error = 0;

	/* It has been moved away, or something else has been put in its place. */
	if (!list && (errno == ENOENT || errno == ENOTDIR || errno == ELOOP))
		return 0;
	if (fd < 0)
		return fail("cannot delete %s/%s: %m", parent->path, name);

	unlinkat(fd, NAME_NEW_METADATA, 0);
	unlinkat(fd, NAME_METADATA, 0);
	unlinkat(fd, NAME_CHECKSUMS, 0);
	unlinkat(fd, NAME_INDEX, 0);
	unlinkat(fd, NAME_FILES_INDEX, 0);
	for (const char *file = dir_next(list); file; file = dir_next(list))
		if (name_is_stream(file) && unlinkat(fd, file, 0) && errno != ENOENT &&
		    errno != EISDIR)
			error = fail("cannot delete %s/%s/%s: %m", parent->path, name, file);
	closedir(list);

	/* This fails if other files remain, and then the directory is theirs. */
	unlinkat(parent->fd, name, AT_REMOVEDIR);
	return error;
}

int dir_sync(const struct dir *dir, const char *name)
{
	int fd = openat(dir->fd, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	int error;

	/* We may be allowed to write to a parent directory, but not to read it. */
	if (fd < 0)
		return errno == ENOENT || errno == EACCES ? 0 : -1;
	error = fsync(fd) && errno != EINVAL && errno != EROFS ? -1 : 0;
	close_fd(&fd);
	return error;
}

void dir_close(struct dir *dir)
{
	close_fd(&dir->fd);
}

void dir_abandon(struct dir *dir)
{
	if (dir->fd >= 0 && dir->created) {
		int parent = openat(dir->fd, "..", O_PATH | O_CLOEXEC);

		if (parent >= 0)
			unlinkat(parent, basename(dir->path), AT_REMOVEDIR);
		close_fd(&parent);
	}
	dir_close(dir);
}
