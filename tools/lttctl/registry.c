// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "error.h"
#include "registry.h"
#include "text.h"
#include "trim.h"

#define SOCKET	".sock"
#define NOTE	".trace"

/* The identity guards against a path that has come to mean something else. */
struct note {
	u64 device;
	u64 inode;
	char path[PATH_MAX];
};

int registry_check_name(const char *name)
{
	bool valid = *name && *name != '.' && *name != '-' && strlen(name) < LTT_NAME_SIZE;

	for (const char *c = name; *c; c++)
		valid &= isalnum((unsigned char)*c) || strchr("._-", *c);
	if (valid)
		return 0;
	return fail("'%s' cannot name a session: use up to %d letters, digits and '._-'%s", name,
		    LTT_NAME_SIZE - 1, strchr(name, '/') ? "; a directory goes after -o" : "");
}

/* A user who has CAP_PERFMON but is not root cannot write to /run. */
static struct short_text home(void)
{
	struct short_text path = { "/run/ltt" };

	if (geteuid())
		snprintf(path.text, sizeof(path.text), "/tmp/ltt-%u", geteuid());
	return path;
}

static struct sockaddr_un address_of(const char *name, const char *suffix)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path), "%s/%s%s", home().text, name, suffix);
	return address;
}

/*
 * Returns the directory, locked until it is closed. The lock keeps a socket
 * that is bound but not yet listening from being taken for a dead one.
 */
static int lock_registry(void)
{
	struct short_text path = home();
	struct stat dir;
	int fd;

	if (access(path.text, F_OK) && mkdir(path.text, 0700) && errno != EEXIST)
		return fail("cannot create %s: %m", path.text);
	fd = open(path.text, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0 || fstat(fd, &dir))
		set_error("cannot open %s: %m", path.text);
	else if (dir.st_uid != geteuid() || (dir.st_mode & 0077))
		set_error("%s must belong to uid %u and have mode 0700", path.text, geteuid());
	else if (flock(fd, LOCK_EX))
		set_error("cannot lock %s: %m", path.text);
	else
		return fd;
	close_fd(&fd);
	errno = EACCES;
	return -1;
}

static int connect_to(const char *name)
{
	struct sockaddr_un address = address_of(name, SOCKET);

	/* Not blocking, since the queue of a stopped daemon fills, and we hold the lock. */
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd >= 0 && (connect(fd, &address, sizeof(address)) || fcntl(fd, F_SETFL, 0)))
		close_fd(&fd);
	return fd;
}

int registry_add(const char *name)
{
	struct sockaddr_un address = address_of(name, SOCKET);
	int locked = lock_registry(), fd;

	if (locked < 0)
		return -1;
	fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd < 0 || bind(fd, &address, sizeof(address)) || listen(fd, SOMAXCONN)) {
		if (errno == EADDRINUSE)
			set_error("session '%s' is already running; stop it, or give another name",
				  name);
		else
			set_error("cannot listen on %s: %m", address.sun_path);
		close_fd(&fd);
	}
	close(locked);
	return fd;
}

int registry_note_trace(const char *name, const struct dir *dir)
{
	struct sockaddr_un file = address_of(name, NOTE);
	struct note note = { };
	struct stat trace;
	int fd, error;

	if (fstat(dir->fd, &trace))
		return fail("cannot examine %s: %m", dir->path);
	note.device = trace.st_dev;
	note.inode = trace.st_ino;
	copy_string(note.path, dir->path, sizeof(note.path));

	fd = open(file.sun_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	error = fd < 0 || write_at(fd, &note, sizeof(note), 0);
	close_fd(&fd);
	return error ? fail("cannot write %s: %m", file.sun_path) : 0;
}

void registry_remove(const char *name)
{
	/* The socket last: it holds the name. */
	unlink(address_of(name, NOTE).sun_path);
	unlink(address_of(name, SOCKET).sun_path);
}

int registry_connect(const char *name)
{
	int locked = lock_registry(), fd;

	if (locked < 0)
		return -1;
	fd = connect_to(name);
	close_fd(&locked);
	if (fd >= 0)
		return fd;
	if (errno == ENOENT)
		return fail("there is no session '%s'", name);
	return fail("cannot reach session '%s': %m", name);
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(a, b);
}

int registry_list(struct session_name **names)
{
	int locked = lock_registry(), count = 0;
	DIR *list;

	*names = NULL;
	if (locked < 0)
		return -1;
	list = dir_list(locked, ".");
	close_fd(&locked);
	if (!list)
		return fail("cannot list %s: %m", home().text);

	for (const char *file = dir_next(list); file; file = dir_next(list)) {
		const char *suffix = strrchr(file, '.');

		if (!suffix || strcmp(suffix, SOCKET) || suffix - file >= LTT_NAME_SIZE)
			continue;
		*names = resize_array(*names, count + 1, sizeof(**names));
		copy_string((*names)[count++].text, file, suffix - file + 1);
	}
	closedir(list);
	if (count)
		qsort(*names, count, sizeof(**names), compare_names);
	return count;
}

/* Returns whether the daemon is dead; note->path is then its trace, or empty. */
static bool salvage_if_dead(const char *name, struct note *note)
{
	int fd = connect_to(name);
	struct stat dir;

	if (fd >= 0 || errno != ECONNREFUSED) {
		close_fd(&fd);
		return false;
	}

	fd = open(address_of(name, NOTE).sun_path, O_RDONLY | O_CLOEXEC);
	if (fd < 0 || read_at(fd, note, sizeof(*note), 0))
		*note = (struct note){ };
	close_fd(&fd);
	note->path[sizeof(note->path) - 1] = '\0';

	fd = open(note->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd >= 0 && !fstat(fd, &dir) && dir.st_dev == note->device && dir.st_ino == note->inode)
		trim_traces(fd);
	close_fd(&fd);
	return true;
}

void registry_salvage(const char *name)
{
	int locked = lock_registry();
	struct note note;

	if (locked >= 0)
		salvage_if_dead(name, &note);
	close_fd(&locked);
}

int registry_reap(const char *name)
{
	int locked = lock_registry();
	struct note note;
	bool dead = locked >= 0 && salvage_if_dead(name, &note);

	if (dead)
		registry_remove(name);
	close_fd(&locked);
	if (!dead)
		return 0;
	if (!note.path[0])
		return fail("the daemon of session '%s' was killed as it started", name);
	return fail("the daemon of session '%s' was killed; its trace %s is incomplete",
		    name, note.path);
}
