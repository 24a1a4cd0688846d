// SPDX-License-Identifier: GPL-2.0
/* Follows the output from descriptor to descriptor, as /proc shows them. */
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "carriers.h"
#include "disk.h"
#include "peers.h"

/* The search may take one part in this many of the time, and is made at most once a second. */
#define SEARCH_SHARE	50
#define PTS_MAJOR	136

struct holder {
	int pid, fd;
	char *target;		/* as /proc names it; a terminal's master is "master:/dev/pts/N" */
};

struct carriers {
	int output;
	GHashTable *pids;
	GHashTable *file_readers;	/* at the last search */
	GHashTable *announced;
	s64 next_search;
};

struct search {
	const struct carriers *carriers;
	GPtrArray *holders;
	GHashTable *followed;	/* targets */
	GQueue targets;		/* that are yet to be */
	GHashTable *pids, *file_readers;
};

static char *read_proc(int pid, const char *name)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
	char *text;

	return g_file_get_contents(path, &text, NULL, NULL) ? g_strchomp(text) : g_strdup("");
}

/* Not stat(), which could hang on a file of a server that is down. */
static char *target_of(int pid, int fd)
{
	g_autofree char *link = g_strdup_printf("/proc/%d/fd/%d", pid, fd);
	g_autofree char *target = g_file_read_link(link, NULL);
	g_autofree char *name = NULL;
	g_autofree char *info = NULL;
	const char *index;

	if (!target || !g_str_has_suffix(target, "/ptmx"))
		return g_steal_pointer(&target);
	name = g_strdup_printf("fdinfo/%d", fd);
	info = read_proc(pid, name);
	index = strstr(info, "tty-index:");
	return index ? g_strdup_printf("master:/dev/pts/%d", atoi(strchr(index, ':') + 1)) : NULL;
}

static void holder_free(void *holder)
{
	g_free(((struct holder *)holder)->target);
	g_free(holder);
}

static void list_descriptors(GPtrArray *holders, int pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/fd", pid);
	g_autoptr(GDir) fds = g_dir_open(path, 0, NULL);
	const char *name;

	while (fds && (name = g_dir_read_name(fds))) {
		const struct holder holder = { pid, atoi(name), target_of(pid, atoi(name)) };

		if (holder.target)
			g_ptr_array_add(holders, g_memdup2(&holder, sizeof(holder)));
	}
}

static GPtrArray *list_holders(void)
{
	GPtrArray *holders = g_ptr_array_new_with_free_func(holder_free);
	g_autoptr(GPtrArray) names = directory_list("/proc");

	for (unsigned int i = 0; names && i < names->len; i++)
		if (atoi(names->pdata[i]) > 0 && atoi(names->pdata[i]) != getpid())
			list_descriptors(holders, atoi(names->pdata[i]));
	return holders;
}

static u64 socket_of(const char *target)
{
	return g_str_has_prefix(target, "socket:[") ?
	       g_ascii_strtoull(strchr(target, '[') + 1, NULL, 10) : 0;
}

/* What is written to @target goes on to whoever holds the other end. */
static void follow(struct search *search, const char *target)
{
	char *far;

	if (socket_of(target))
		far = g_strdup_printf("socket:[%llu]", socket_peer(socket_of(target)));
	else if (g_str_has_prefix(target, "/dev/pts/"))
		far = g_strconcat("master:", target, NULL);
	else if (!g_str_has_prefix(target, "/dev/") || g_str_has_prefix(target, "/dev/shm/"))
		far = g_strdup(target);
	else
		return;
	if (g_hash_table_contains(search->followed, far)) {
		g_free(far);
		return;
	}
	g_hash_table_add(search->followed, far);
	g_queue_push_tail(&search->targets, far);
}

/*
 * A carrier passes its input on to its standard output. Which other descriptors
 * it writes to depends on what it is; following all would hide half the system.
 */
static void pass_on(struct search *search, const struct holder *input)
{
	g_autofree char *comm = read_proc(input->pid, "comm");
	const bool is_terminal = g_str_has_prefix(input->target, "master:");
	const bool is_login = g_str_has_prefix(comm, "sshd") || !strcmp(comm, "dropbear");
	const bool draws = is_terminal || !strcmp(comm, "Xwayland");

	for (unsigned int i = 0; i < search->holders->len; i++) {
		const struct holder *holder = search->holders->pdata[i];
		const u64 socket = holder->pid == input->pid ? socket_of(holder->target) : 0;

		if (holder->pid != input->pid)
			continue;
		if (holder->fd == STDOUT_FILENO ||
		    (is_terminal && g_str_has_prefix(holder->target, "/dev/pts/")) ||
		    (socket && is_login && socket_is_tcp(socket)) ||
		    (socket && draws && socket_leads_to_display(socket)))
			follow(search, holder->target);
	}
}

static bool reads(struct search *search, const struct holder *holder)
{
	g_autofree char *link = g_strdup_printf("/proc/%d/fd/%d", holder->pid, holder->fd);
	struct stat file;

	/* The link has the permissions that the descriptor was opened with. */
	if (lstat(link, &file) || !(file.st_mode & 0400))
		return false;
	if (*holder->target != '/' || stat(link, &file) || !S_ISREG(file.st_mode))
		return true;
	/* "tail -f" keeps a file open, and grep only looks at it once. */
	g_hash_table_add(search->file_readers, GINT_TO_POINTER(holder->pid));
	return g_hash_table_contains(search->carriers->file_readers, GINT_TO_POINTER(holder->pid));
}

static void find_readers(struct search *search, const char *target)
{
	for (unsigned int i = 0; i < search->holders->len; i++) {
		const struct holder *holder = search->holders->pdata[i];

		if (!strcmp(holder->target, target) && reads(search, holder)) {
			g_hash_table_add(search->pids, GINT_TO_POINTER(holder->pid));
			pass_on(search, holder);
		}
	}
}

static char *own_target(int fd)
{
	unsigned int device;

	/* It may have been opened as /dev/tty. */
	if (isatty(fd) && !ioctl(fd, TIOCGDEV, &device) && major(device) == PTS_MAJOR)
		return g_strdup_printf("/dev/pts/%u", minor(device));
	return target_of(getpid(), fd) ?: g_strdup("");
}

void carriers_refresh(struct carriers *carriers)
{
	const s64 began = g_get_monotonic_time();
	struct search search = { .carriers = carriers };
	g_autofree char *output = NULL;

	if (began < carriers->next_search)
		return;
	search.holders = list_holders();
	search.followed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	search.pids = g_hash_table_new(NULL, NULL);
	search.file_readers = g_hash_table_new(NULL, NULL);
	output = own_target(carriers->output);
	follow(&search, output);
	while (search.targets.length)
		find_readers(&search, g_queue_pop_head(&search.targets));

	g_ptr_array_unref(search.holders);
	g_hash_table_unref(search.followed);
	g_hash_table_unref(carriers->pids);
	g_hash_table_unref(carriers->file_readers);
	carriers->pids = search.pids;
	carriers->file_readers = search.file_readers;
	carriers->next_search = began + MAX(G_USEC_PER_SEC,
					    SEARCH_SHARE * (g_get_monotonic_time() - began));
}

struct carriers *carriers_new(int output)
{
	struct carriers *carriers = g_new(struct carriers, 1);

	*carriers = (struct carriers){
		.output = output,
		.pids = g_hash_table_new(NULL, NULL),
		.file_readers = g_hash_table_new(NULL, NULL),
		.announced = g_hash_table_new(NULL, NULL),
	};
	return carriers;
}

bool carriers_hide(struct carriers *carriers, int pid, const char *comm)
{
	if (!g_hash_table_contains(carriers->pids, GINT_TO_POINTER(pid)))
		return false;
	if (g_hash_table_add(carriers->announced, GINT_TO_POINTER(pid)))
		warn("note: not showing %s (pid %d), which carries this output; with -o FILE it is shown",
		     comm, pid);
	return true;
}
