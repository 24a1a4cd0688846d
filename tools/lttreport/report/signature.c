// SPDX-License-Identifier: GPL-2.0
/*
 * The number, names and types of a call's parameters come from the trace. Most
 * styles follow from those. The table here has only what they cannot tell, such
 * as which flags an "int flags" holds.
 */
#include "signature.h"

#define FLAGS(set)	STYLE_FLAGS, FLAGS_##set, NULL
#define NAMED(set)	STYLE_CONSTANT, 0, set
#define AS(style)	STYLE_##style, 0, NULL

static const struct {
	const char *calls;	/* patterns, with spaces */
	unsigned int index;
	enum style style;
	enum flag_set flags;
	const char *constants;
} rules[] = {
	{ "open mq_open", 1, FLAGS(OPEN) },
	{ "openat open_by_handle_at", 2, FLAGS(OPEN) },
	{ "pipe2", 1, FLAGS(PIPE) },
	{ "dup3", 2, FLAGS(PIPE) },
	{ "access", 1, FLAGS(ACCESS) },
	{ "faccessat*", 2, FLAGS(ACCESS) },
	{ "faccessat2", 3, FLAGS(AT) },
	{ "statx", 2, NAMED("at") },
	{ "newfstatat fstatat64 utimensat* fchmodat2", 3, NAMED("at") },
	{ "fchownat linkat execveat", 4, NAMED("at") },
	{ "renameat2", 4, FLAGS(RENAME) },
	{ "close_range", 0, AS(NUMBER) },
	{ "close_range pidfd_getfd", 1, AS(NUMBER) },
	{ "close_range", 2, FLAGS(CLOSE_RANGE) },
	{ "mmap* mprotect pkey_mprotect", 2, FLAGS(PROT) },
	{ "mmap*", 3, FLAGS(MAP) },
	{ "mmap*", 5, AS(HEX) },
	{ "socket socketpair", 0, NAMED("family") },
	{ "socket socketpair", 1, FLAGS(SOCKET) },
	{ "accept4", 3, FLAGS(SOCKET) },
	{ "sendmsg recvmsg", 2, FLAGS(MSG) },
	{ "send recv sendto recvfrom sendmmsg recvmmsg*", 3, FLAGS(MSG) },
	{ "?etsockopt", 1, NAMED("level") },
	{ "?etsockopt", 2, AS(OPTION) },
	{ "shutdown", 1, NAMED("shutdown") },
	{ "unshare", 0, FLAGS(CLONE) },
	{ "setns", 1, FLAGS(CLONE) },
	{ "mknod", 1, AS(NODE) },
	{ "mknodat", 2, AS(NODE) },
	{ "umask", 0, AS(OCTAL) },
	{ "msgget", 1, AS(OCTAL) },
	{ "semget shmget", 2, AS(OCTAL) },
	{ "lseek", 2, NAMED("whence") },
	{ "_llseek", 4, NAMED("whence") },
	{ "fcntl*", 1, NAMED("fcntl") },
	{ "fcntl*", 2, AS(FCNTL) },
	{ "flock", 1, NAMED("flock") },
	{ "ioctl", 1, NAMED("ioctl") },
	{ "ioctl", 2, AS(HEX) },
	{ "futex futex_time64", 1, NAMED("futex") },
	{ "futex futex_time64", 5, AS(HEX) },
	{ "prctl", 0, NAMED("prctl") },
	{ "arch_prctl", 0, NAMED("arch_prctl") },
	{ "rt_sigprocmask", 0, NAMED("sigmask") },
	{ "clock_* timer_create timerfd_create", 0, NAMED("clock") },
	{ "clock_nanosleep* timer_settime*", 1, NAMED("timer_flags") },
	{ "?etitimer", 0, NAMED("itimer") },
	{ "?etrlimit", 0, NAMED("resource") },
	{ "prlimit64", 1, NAMED("resource") },
	{ "getrusage", 0, NAMED("rusage") },
	{ "?etpriority", 0, NAMED("priority") },
	{ "sched_get_priority_*", 0, NAMED("policy") },
	{ "sched_setscheduler", 1, NAMED("policy") },
	{ "wait4", 2, NAMED("wait") },
	{ "waitid", 0, NAMED("waitid") },
	{ "waitid", 3, NAMED("wait") },
	{ "madvise", 2, NAMED("madvise") },
	{ "fadvise64", 3, NAMED("fadvise") },
	{ "msync", 2, NAMED("msync") },
	{ "mremap", 3, NAMED("mremap") },
	{ "fallocate", 1, NAMED("fallocate") },
	{ "sync_file_range", 3, NAMED("sync_range") },
	{ "preadv2 pwritev2", 5, NAMED("rw_flags") },
	{ "tee vmsplice", 3, NAMED("splice") },
	{ "splice", 5, NAMED("splice") },
	{ "unlinkat", 2, NAMED("unlinkat") },
	{ "statx", 3, NAMED("statx") },
	{ "*setxattr", 4, NAMED("xattr") },
	{ "epoll_ctl", 1, NAMED("epoll_ctl") },
	{ "epoll_create1", 0, NAMED("epoll") },
	{ "eventfd2", 1, NAMED("eventfd") },
	{ "signalfd4", 3, NAMED("signalfd") },
	{ "timerfd_create timerfd_settime*", 1, NAMED("timerfd") },
	{ "inotify_init1", 0, NAMED("inotify_init") },
	{ "inotify_add_watch", 2, NAMED("inotify") },
	{ "memfd_create", 1, NAMED("memfd") },
	{ "getrandom", 2, NAMED("random") },
	{ "mount", 3, NAMED("mount") },
	{ "umount2 acct", 0, AS(PATH) },
	{ "name_to_handle_at", 1, AS(PATH) },
	{ "umount2", 1, NAMED("umount") },
	{ "fsconfig", 1, NAMED("fsconfig") },
	{ "move_mount", 4, NAMED("move_mount") },
	{ "open_tree", 2, NAMED("open_tree") },
	{ "ptrace", 0, NAMED("ptrace") },
	{ "ptrace", 1, AS(PID) },
	{ "ptrace", 3, AS(HEX) },
	{ "seccomp", 0, NAMED("seccomp") },
	{ "bpf", 0, NAMED("bpf") },
	{ "io_uring_enter", 3, NAMED("uring_enter") },
};

/* Whether @text matches one of @patterns, which have spaces between them. */
static bool is_among(const char *text, const char *patterns)
{
	g_auto(GStrv) each = g_strsplit(patterns, " ", 0);

	for (char **pattern = each; *pattern; pattern++)
		if (g_pattern_match_simple(*pattern, text))
			return true;
	return false;
}

static enum style pointer_style(const struct parameter *parameter)
{
	if (strstr(parameter->type, "struct sockaddr"))
		return STYLE_ADDRESS;
	if (is_among(parameter->type, "struct?stat?? struct?stat64?? struct?statx??"))
		return STYLE_STATUS;
	if (strstr(parameter->type, "char") &&
	    is_among(parameter->name, "filename *pathname path oldname newname dir_name new_root put_old specialfile library"))
		return STYLE_PATH;
	return STYLE_POINTER;
}

static enum style number_style(const struct parameter *parameter)
{
	const char *type = parameter->type, *name = parameter->name;

	if (is_among(name, "dfd olddfd newdfd *_dfd mountdirfd"))
		return STYLE_DIRFD;
	if (is_among(name, "*fd fd_* fdin fdout fildes mqdes"))
		return STYLE_FD;
	if (is_among(name, "sig signo"))
		return STYLE_SIGNAL;
	if (!strcmp(name, "clone_flags"))
		return STYLE_CLONE;
	if (is_among(name, "addr start brk new_addr newsp tls shmaddr"))
		return STYLE_POINTER;
	if (strstr(type, "pid_t"))
		return STYLE_PID;
	if (is_among(type, "*uid_t *gid_t"))
		return STYLE_ID;
	if (strstr(type, "umode_t"))
		return STYLE_OCTAL;
	if (is_among(name, "*flag* mask arg? personality") || is_among(type, "key_t aio_context_t"))
		return STYLE_HEX;
	return STYLE_NUMBER;
}

/* A type that is not listed keeps its whole register. */
static void measure(struct parameter *parameter, unsigned int register_bits)
{
	const char *type = parameter->type + (g_str_has_prefix(parameter->type, "const ") ? 6 : 0);
	const bool is_int =
		is_among(type, "int *s32 pid_t clockid_t timer_t mqd_t key_t key_serial_t rwf_t") ||
			    parameter->style == STYLE_FD || parameter->style == STYLE_DIRFD;

	parameter->is_signed = is_int || is_among(type, "long off_t loff_t ssize_t *s64");
	parameter->bits = register_bits;
	if (is_int || is_among(type, "unsigned unsigned?int uint *u32 uid_t gid_t qid_t enum*"))
		parameter->bits = 32;
	else if (is_among(type, "umode_t old_?id_t"))
		parameter->bits = 16;
}

static void parameter_parse(struct parameter *parameter, char *text, unsigned int register_bits)
{
	char *space = strrchr(text, ' ');

	parameter->name = g_intern_string(space ? space + 1 : "");
	if (space)
		*space = '\0';
	parameter->type = g_intern_string(text);
	if (strchr(text, '*') || g_str_has_prefix(text, "cap_user") || strstr(text, " cap_user")) {
		parameter->style = pointer_style(parameter);
		parameter->bits = register_bits;
	} else {
		parameter->style = number_style(parameter);
		measure(parameter, register_bits);
	}
}

static void apply_rules(struct signature *signature, const struct machine *machine)
{
	for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
		struct parameter *parameter = &signature->parameters[rules[i].index];

		if (rules[i].index >= signature->count ||
		    !is_among(signature->name, rules[i].calls))
			continue;
		parameter->style = rules[i].style;
		parameter->flags = rules[i].flags;
		if (rules[i].constants)
			parameter->constants = constants_find(machine, rules[i].constants);
		if (rules[i].style == STYLE_NUMBER)
			measure(parameter, parameter->bits);
	}
	/* Sets of bits and lists of commands have no sign. */
	for (unsigned int i = 0; i < signature->count; i++) {
		const enum style style = signature->parameters[i].style;

		if (style == STYLE_HEX || style == STYLE_OCTAL || style >= STYLE_FLAGS)
			signature->parameters[i].is_signed = false;
	}
}

/* A 32-bit task's call takes what the native one of its name does, with these exceptions. */
static bool fits_other_abi(const char *name, const char *prototype)
{
	return !is_among(name, "mmap select clone") &&
	       !g_regex_match_simple("(loff_t|u64) \\w", prototype, G_REGEX_RAW, 0);
}

static struct signature *signature_new(const struct model *model, const struct syscall *syscall)
{
	const bool native = !strcmp(syscall->abi, model->trace->abi);
	g_autofree char *key = g_strconcat("prototype_", syscall->name, NULL);
	const char *prototype = trace_env(model->trace, key);
	const bool narrow = model->trace->narrow ||
			    (!native && strcmp(syscall->abi, "x32"));
	g_auto(GStrv) parts = g_strsplit(strcmp(prototype, "void") ? prototype : "", ", ", 0);
	struct signature *signature;

	if (!*prototype || g_strv_length(parts) > MAX_REGISTERS ||
	    (!native && !fits_other_abi(syscall->name, prototype)))
		return NULL;
	signature = g_new0(struct signature, 1);
	signature->name = syscall->name;
	signature->gives_pid = is_among(syscall->name, "getpid getppid gettid getpgid getpgrp getsid setsid fork vfork clone clone3 wait4 set_tid_address");
	for (char **part = parts; *part; part++)
		parameter_parse(&signature->parameters[signature->count++], *part,
				narrow ? 32 : 64);
	apply_rules(signature, model->machine);
	return signature;
}

const struct signature *signature_of(const struct model *model, const struct syscall *syscall)
{
	static const struct signature none;
	static const struct trace *last_trace;
	static GHashTable *by_trace;
	static GPtrArray *by_index;
	const struct signature *signature;
	void **slot;

	if (!by_index || model->trace != last_trace) {
		by_trace = by_trace ?: g_hash_table_new(NULL, NULL);
		by_index = g_hash_table_lookup(by_trace, model->trace) ?: g_ptr_array_new();
		g_hash_table_insert(by_trace, model->trace, by_index);
		last_trace = model->trace;
	}
	slot = array_slot(by_index, syscall->index);
	*slot = *slot ?: signature_new(model, syscall) ?: (void *)&none;
	signature = *slot;
	return signature->name ? signature : NULL;
}

s64 parameter_value(const struct parameter *parameter, u64 raw)
{
	const unsigned int spare = 64 - parameter->bits;

	return parameter->is_signed ? (s64)(raw << spare) >> spare : (s64)(raw << spare >> spare);
}

/* Whether @name is a word of @list, which begins and ends with a space. */
static bool is_listed(const char *name, const char *list)
{
	for (const char *at = list; name && (at = strstr(at + 1, name));)
		if (at[-1] == ' ' && at[strlen(name)] == ' ')
			return true;
	return false;
}

/* A C library passes on whatever lies in the other registers, which the program never chose. */
static const struct {
	const char *call;
	unsigned int index, used;
	const char *commands;
} short_forms[] = {
	{ "fcntl", 1, 2,
	  " F_GETFD F_GETFL F_GETOWN F_GETSIG F_GETLEASE F_GETPIPE_SZ F_GET_SEALS " },
	{ "ioctl", 1, 2, " FIOCLEX FIONCLEX TIOCNOTTY TIOCEXCL TIOCNXCL LOOP_CLR_FD LOOP_CTL_GET_FREE BLKRRPART BLKFLSBUF NS_GET_USERNS NS_GET_PARENT NS_GET_NSTYPE " },
	{ "futex", 1, 2, " FUTEX_UNLOCK_PI FUTEX_TRYLOCK_PI " },
	{ "futex", 1, 3, " FUTEX_WAKE FUTEX_FD " },
	{ "futex", 1, 4, " FUTEX_WAIT FUTEX_LOCK_PI FUTEX_LOCK_PI2 " },
	{ "futex", 1, 5, " FUTEX_REQUEUE FUTEX_WAIT_REQUEUE_PI " },
	{ "prctl", 0, 1, " PR_GET_DUMPABLE PR_GET_KEEPCAPS PR_GET_SECCOMP PR_GET_SECUREBITS PR_GET_TIMERSLACK PR_GET_TIMING PR_TASK_PERF_EVENTS_DISABLE PR_TASK_PERF_EVENTS_ENABLE " },
	{ "prctl", 0, 2, " PR_SET_PDEATHSIG PR_GET_PDEATHSIG PR_SET_DUMPABLE PR_SET_KEEPCAPS PR_SET_NAME PR_GET_NAME PR_CAPBSET_READ PR_CAPBSET_DROP PR_SET_SECUREBITS PR_SET_TIMERSLACK PR_SET_CHILD_SUBREAPER PR_GET_CHILD_SUBREAPER PR_GET_TID_ADDRESS PR_SET_PTRACER PR_GET_TSC PR_SET_TSC PR_SET_TIMING " },
	{ "prctl", 0, 3, " PR_SET_SECCOMP " },
	{ "ptrace", 0, 1, " PTRACE_TRACEME " },
	{ "ptrace", 0, 2, " PTRACE_ATTACH PTRACE_KILL PTRACE_INTERRUPT PTRACE_LISTEN " },
};

unsigned int signature_used(const struct signature *signature, const struct machine *machine,
			    const s64 *values)
{
	const struct parameter *parameters = signature->parameters;
	const unsigned int count = signature->count;

	if (count >= 3 && parameters[count - 1].style == STYLE_OCTAL &&
	    parameters[count - 2].style == STYLE_FLAGS && parameters[count - 2].flags == FLAGS_OPEN)
		return count - !(machine_has_flag(machine, FLAGS_OPEN, values[count - 2],
						  "O_CREAT") ||
				 machine_has_flag(machine, FLAGS_OPEN, values[count - 2],
						  "O_TMPFILE"));
	if (count == 5 && !strcmp(signature->name, "mremap"))
		return values[3] & ~1LL ? 5 : 4;
	if (!parameters[0].constants && !parameters[1].constants)
		return count;
	for (size_t i = 0; i < G_N_ELEMENTS(short_forms); i++) {
		const unsigned int index = short_forms[i].index;

		if (g_str_has_prefix(signature->name, short_forms[i].call) &&
		    is_listed(constants_name(parameters[index].constants, values[index]),
			      short_forms[i].commands))
			return MIN(short_forms[i].used, count);
	}
	return count;
}
