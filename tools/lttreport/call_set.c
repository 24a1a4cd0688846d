// SPDX-License-Identifier: GPL-2.0
#include "call_set.h"
#include "lib/values.h"

#define XATTR_BY_NAME	"getxattr setxattr listxattr removexattr l*xattr *xattrat "
#define XATTR_BY_FD	"f*xattr *xattrat "
/* These take a name, and the descriptor of the directory that it starts from. */
#define RELATIVE	"openat* mkdirat mknodat fchownat futimesat newfstatat fstatat64 unlinkat " \
			"renameat* linkat symlinkat readlinkat fchmodat* faccessat* utimensat* " \
			"name_to_handle_at execveat statx open_tree* move_mount fsconfig fspick " \
			"mount_setattr fanotify_mark inotify_add_watch file_?etattr "

/* The names and meanings are strace's. A glob also takes in the variants of 32-bit ABIs. */
static const struct {
	const char *name, *globs;
} classes[] = {
	{ "file", RELATIVE XATTR_BY_NAME
	  "open creat stat stat64 lstat* oldstat oldlstat statfs* access execve truncate* getcwd "
	  "chdir chroot pivot_root rename mkdir rmdir link unlink symlink readlink chmod chown* "
	  "lchown* utime utimes mknod uselib acct mount umount* swapon swapoff quotactl" },
	{ "desc", RELATIVE XATTR_BY_FD
	  "open creat open_by_handle_at close read readv readahead readdir pread* write* pwrite* "
	  "*lseek dup* pipe* ioctl fcntl* flock fsync fdatasync syncfs *sync_file_range* "
	  "ftruncate* fallocate *fadvise* fstat* oldfstat fchdir fchmod fchown* getdents* mmap* "
	  "poll ppoll* select _newselect pselect6* epoll_* sendfile* splice tee vmsplice "
	  "copy_file_range eventfd* signalfd* timerfd_* inotify_* fanotify_* memfd_* userfaultfd "
	  "mq_open mq_timed* mq_notify mq_getsetattr perf_event_open bpf setns finit_module "
	  "kexec_file_load pidfd_* io_uring_* fsopen fsmount process_madvise process_mrelease "
	  "quotactl_fd landlock_* cachestat socketcall" },
	{ "network", "socket* bind listen accept* connect shutdown getsockname getpeername ?etsockopt "
	  "send sendto sendmsg sendmmsg sendfile* recv*" },
	{ "process", "fork vfork clone* execve* exit exit_group wait* kill tkill tgkill "
	  "rt_*sigqueueinfo pidfd_send_signal" },
	{ "signal", "sig* rt_sig* rt_tgsigqueueinfo kill tkill tgkill pidfd_send_signal pause "
	  "s?etmask" },
	{ "ipc", "ipc msg* sem* shm*" },
	{ "memory", "brk mmap* munmap mremap mprotect pkey_mprotect msync mincore madvise mlock* "
	  "munlock* mseal remap_file_pages shmat shmdt mbind *_mempolicy* migrate_pages move_pages "
	  "io_setup io_destroy io_uring_register map_shadow_stack" },
	{ "creds", "?et*uid* ?et*gid32 ?etgid ?etegid ?etre*gid setfsgid ?etgroups* cap?et prctl" },
	{ "clock", "time stime ?ettimeofday adjtimex clock_?ettime* clock_getres* clock_adjtime*" },
	{ "stat", "stat stat64 oldstat" },
	{ "lstat", "lstat lstat64 oldlstat" },
	{ "fstat", "fstat fstat64 oldfstat newfstatat fstatat64 statx" },
	{ "%stat", "stat stat64 old*stat lstat* fstat fstat64 newfstatat fstatat64 statx" },
	{ "statfs", "statfs*" },
	{ "fstatfs", "fstatfs*" },
	{ "%statfs", "*statfs* ustat" },
};

/* strace still takes this many of them without the percent sign. */
#define NR_OLD_CLASSES	7

static bool add_class(struct call_set *set, const char *name, size_t among)
{
	for (size_t i = 0; i < among; i++) {
		g_auto(GStrv) globs = NULL;

		if (strcmp(classes[i].name, strcmp(name, "net") ? name : "network"))
			continue;
		globs = g_strsplit(classes[i].globs, " ", 0);
		for (char **glob = globs; *glob; glob++)
			g_ptr_array_add(set->globs, g_strdup(*glob));
		return true;
	}
	return false;
}

static void add_expression(struct call_set *set, const char *pattern)
{
	g_autoptr(GError) error = NULL;

	g_ptr_array_add(set->expressions, g_regex_new(pattern, G_REGEX_RAW, 0, &error));
	if (error)
		die_usage("trace=/%s: %s", pattern, error->message);
}

static void add_word(struct call_set *set, const char *word)
{
	/* As in strace, a question mark says that the kernel need not have the call. */
	const bool optional = *word == '?';
	g_autofree char *name = g_ascii_strdown(word + optional, -1);

	if (*name == '/') {
		add_expression(set, word + optional + 1);
	} else if (*name == '%') {
		if (!add_class(set, name + 1, G_N_ELEMENTS(classes)))
			die_usage("there is no class of calls '%s'; there are %s and those of stat",
				  word, "%file, %desc, %network, %process, %signal, %ipc, %memory, %creds, %clock");
	} else if (strcmp(name, "none") && !add_class(set, name, NR_OLD_CLASSES)) {
		g_ptr_array_add(set->globs, g_strdup(strcmp(name, "all") ? name : "*"));
		if (!optional)
			g_ptr_array_add(set->required, set->globs->pdata[set->globs->len - 1]);
	}
}

struct call_set *call_set_parse(const char *text)
{
	struct call_set *set = g_new(struct call_set, 1);
	g_autofree char *copy = g_strdup(text + (*text == '!'));
	char *list = copy, *word = value_next_word(&list);

	if (!word)
		die_usage("trace= needs the name of a call, or a class such as %%file");
	*set = (struct call_set){ *text == '!', g_ptr_array_new(), g_ptr_array_new(),
				  g_ptr_array_new() };
	for (; word; word = value_next_word(&list))
		add_word(set, word);
	return set;
}

bool call_set_has(const struct call_set *set, const char *name)
{
	for (unsigned int i = 0; i < set->globs->len; i++)
		if (g_pattern_match_simple(set->globs->pdata[i], name))
			return !set->negated;
	for (unsigned int i = 0; i < set->expressions->len; i++)
		if (g_regex_match(set->expressions->pdata[i], name, 0, NULL))
			return !set->negated;
	return set->negated;
}
