// SPDX-License-Identifier: GPL-2.0
/* Everything in lttreport that depends on the traced machine's architecture. */
#include "machine.h"

#define FIRST_KERNEL_ERROR	512
/* They come first among the flags of open, and a pipe has none. */
#define NR_ACCESS_MODES		3

/* Set if (value & mask) == bits. An earlier entry takes its bits from later ones. */
struct flag {
	u64 mask, bits;
	const char *name;
};

#define BIT(name, bits)			{ bits, bits, #name }
#define FIELD(name, mask, bits)		{ mask, bits, #name }

struct names {
	const char *const *names;
	int count;
};

#define NAMES(array)	{ array, G_N_ELEMENTS(array) }

struct machine {
	const char *family, *variant;
	struct names errors, own_errors, signals;
	const struct flag *flags[FLAGS_PROT];
};

static const char *const base_errors[] = {
	[1] = "EPERM", "ENOENT", "ESRCH", "EINTR", "EIO", "ENXIO", "E2BIG",
	"ENOEXEC", "EBADF", "ECHILD", "EAGAIN", "ENOMEM", "EACCES", "EFAULT",
	"ENOTBLK", "EBUSY", "EEXIST", "EXDEV", "ENODEV", "ENOTDIR", "EISDIR",
	"EINVAL", "ENFILE", "EMFILE", "ENOTTY", "ETXTBSY", "EFBIG", "ENOSPC",
	"ESPIPE", "EROFS", "EMLINK", "EPIPE", "EDOM", "ERANGE",
};

static const char *const generic_errors[] = {
	[35] = "EDEADLK", "ENAMETOOLONG", "ENOLCK", "ENOSYS", "ENOTEMPTY",
	"ELOOP", [42] = "ENOMSG", "EIDRM", "ECHRNG", "EL2NSYNC", "EL3HLT",
	"EL3RST", "ELNRNG", "EUNATCH", "ENOCSI", "EL2HLT", "EBADE", "EBADR",
	"EXFULL", "ENOANO", "EBADRQC", "EBADSLT", [59] = "EBFONT", "ENOSTR",
	"ENODATA", "ETIME", "ENOSR", "ENONET", "ENOPKG", "EREMOTE", "ENOLINK",
	"EADV", "ESRMNT", "ECOMM", "EPROTO", "EMULTIHOP", "EDOTDOT", "EBADMSG",
	"EOVERFLOW", "ENOTUNIQ", "EBADFD", "EREMCHG", "ELIBACC", "ELIBBAD",
	"ELIBSCN", "ELIBMAX", "ELIBEXEC", "EILSEQ", "ERESTART", "ESTRPIPE",
	"EUSERS", "ENOTSOCK", "EDESTADDRREQ", "EMSGSIZE", "EPROTOTYPE",
	"ENOPROTOOPT", "EPROTONOSUPPORT", "ESOCKTNOSUPPORT", "EOPNOTSUPP",
	"EPFNOSUPPORT", "EAFNOSUPPORT", "EADDRINUSE", "EADDRNOTAVAIL",
	"ENETDOWN", "ENETUNREACH", "ENETRESET", "ECONNABORTED", "ECONNRESET",
	"ENOBUFS", "EISCONN", "ENOTCONN", "ESHUTDOWN", "ETOOMANYREFS",
	"ETIMEDOUT", "ECONNREFUSED", "EHOSTDOWN", "EHOSTUNREACH", "EALREADY",
	"EINPROGRESS", "ESTALE", "EUCLEAN", "ENOTNAM", "ENAVAIL", "EISNAM",
	"EREMOTEIO", "EDQUOT", "ENOMEDIUM", "EMEDIUMTYPE", "ECANCELED",
	"ENOKEY", "EKEYEXPIRED", "EKEYREVOKED", "EKEYREJECTED", "EOWNERDEAD",
	"ENOTRECOVERABLE", "ERFKILL", "EHWPOISON",
};

/* Not meant for user space, but a syscall's exit event comes before their handling. */
static const char *const kernel_errors[] = {
	"ERESTARTSYS", "ERESTARTNOINTR", "ERESTARTNOHAND", "ENOIOCTLCMD",
	"ERESTART_RESTARTBLOCK", [524 - FIRST_KERNEL_ERROR] = "ENOTSUPP",
};

static const char *const generic_signals[] = {
	[1] = "SIGHUP", "SIGINT", "SIGQUIT", "SIGILL", "SIGTRAP", "SIGABRT",
	"SIGBUS", "SIGFPE", "SIGKILL", "SIGUSR1", "SIGSEGV", "SIGUSR2", "SIGPIPE",
	"SIGALRM", "SIGTERM", "SIGSTKFLT", "SIGCHLD", "SIGCONT", "SIGSTOP",
	"SIGTSTP", "SIGTTIN", "SIGTTOU", "SIGURG", "SIGXCPU", "SIGXFSZ",
	"SIGVTALRM", "SIGPROF", "SIGWINCH", "SIGIO", "SIGPWR", "SIGSYS",
};

static const char *const powerpc_errors[] = { [58] = "EDEADLOCK" };

/* O_LARGEFILE has no name, since a 64-bit kernel adds it to every open. */
#define OPEN_FLAGS(direct, largefile, directory, nofollow) {			\
	FIELD(O_RDONLY, 3, 0), FIELD(O_WRONLY, 3, 1), FIELD(O_RDWR, 3, 2),	\
	BIT(O_CREAT, 0100), BIT(O_EXCL, 0200), BIT(O_NOCTTY, 0400),		\
	BIT(O_TRUNC, 01000), BIT(O_APPEND, 02000), BIT(O_NONBLOCK, 04000),	\
	BIT(O_SYNC, 04010000), BIT(O_DSYNC, 010000), BIT(O_ASYNC, 020000),	\
	BIT(O_DIRECT, direct), BIT(O_TMPFILE, 020000000 | (directory)),		\
	BIT(O_DIRECTORY, directory), BIT(O_NOFOLLOW, nofollow),			\
	BIT(O_NOATIME, 01000000), BIT(O_CLOEXEC, 02000000),			\
	BIT(O_PATH, 010000000), BIT(, largefile), { }				\
}

static const struct flag generic_open[] = OPEN_FLAGS(040000, 0100000, 0200000, 0400000);
static const struct flag arm_open[] = OPEN_FLAGS(0200000, 0400000, 040000, 0100000);
static const struct flag powerpc_open[] = OPEN_FLAGS(0400000, 0200000, 040000, 0100000);

#define MAP_FLAGS(locked, noreserve, ...) {					\
	FIELD(MAP_SHARED, 0xf, 1), FIELD(MAP_PRIVATE, 0xf, 2),			\
	FIELD(MAP_SHARED_VALIDATE, 0xf, 3), FIELD(MAP_DROPPABLE, 0xf, 8),	\
	BIT(MAP_FIXED, 0x10), BIT(MAP_ANONYMOUS, 0x20), BIT(MAP_GROWSDOWN, 0x100), \
	BIT(MAP_DENYWRITE, 0x800), BIT(MAP_EXECUTABLE, 0x1000),			\
	BIT(MAP_LOCKED, locked), BIT(MAP_NORESERVE, noreserve),			\
	BIT(MAP_POPULATE, 0x8000), BIT(MAP_NONBLOCK, 0x10000),			\
	BIT(MAP_STACK, 0x20000), BIT(MAP_HUGETLB, 0x40000), BIT(MAP_SYNC, 0x80000), \
	BIT(MAP_FIXED_NOREPLACE, 0x100000), ##__VA_ARGS__, { }			\
}

static const struct flag generic_map[] = MAP_FLAGS(0x2000, 0x4000);
static const struct flag x86_map[] = MAP_FLAGS(0x2000, 0x4000, BIT(MAP_32BIT, 0x40));
static const struct flag powerpc_map[] = MAP_FLAGS(0x80, 0x40);

static const struct flag generic_socket[] = {
	FIELD(SOCK_STREAM, 0xf, 1), FIELD(SOCK_DGRAM, 0xf, 2), FIELD(SOCK_RAW, 0xf, 3),
	FIELD(SOCK_SEQPACKET, 0xf, 5), FIELD(SOCK_PACKET, 0xf, 10),
	BIT(SOCK_CLOEXEC, 02000000), BIT(SOCK_NONBLOCK, 04000),
	{ }
};

#define MACHINE(kin, open, map, ...) {						\
	.family = (kin),							\
	.errors = NAMES(generic_errors),					\
	.signals = NAMES(generic_signals),					\
	.flags = {								\
		[FLAGS_OPEN] = (open),						\
		[FLAGS_PIPE] = (open) + NR_ACCESS_MODES,			\
		[FLAGS_MAP] = (map),						\
		[FLAGS_SOCKET] = generic_socket,				\
	},									\
	__VA_ARGS__								\
}

/* A kernel's 32-bit tasks share its values. */
static const struct machine generic = MACHINE("generic", generic_open, generic_map);
static const struct machine x86 = MACHINE("generic", generic_open, x86_map);
static const struct machine arm = MACHINE("generic", arm_open, generic_map);
static const struct machine s390 = MACHINE("generic", generic_open, generic_map, .variant = "s390");
static const struct machine powerpc =
	MACHINE("powerpc", powerpc_open, powerpc_map, .own_errors = NAMES(powerpc_errors));

static const struct {
	const char *pattern;
	const struct machine *machine;
} machines[] = {
	{ "x86*", &x86 },
	{ "i?86", &x86 },
	{ "aarch64*", &arm },
	{ "arm*", &arm },
	{ "ppc*", &powerpc },
	{ "riscv*", &generic },
	{ "s390*", &s390 },
};

static const struct flag *const common_flags[NR_FLAG_SETS] = {
	[FLAGS_PROT] = (const struct flag[]){
		FIELD(PROT_NONE, ~0ULL, 0), BIT(PROT_READ, 1), BIT(PROT_WRITE, 2),
		BIT(PROT_EXEC, 4), { }
	},
	[FLAGS_AT] = (const struct flag[]){
		BIT(AT_SYMLINK_NOFOLLOW, 0x100), BIT(AT_EACCESS, 0x200),
		BIT(AT_SYMLINK_FOLLOW, 0x400), BIT(AT_NO_AUTOMOUNT, 0x800),
		BIT(AT_EMPTY_PATH, 0x1000), BIT(AT_STATX_FORCE_SYNC, 0x2000),
		BIT(AT_STATX_DONT_SYNC, 0x4000), { }
	},
	[FLAGS_ACCESS] = (const struct flag[]){
		FIELD(F_OK, ~0ULL, 0), BIT(R_OK, 4), BIT(W_OK, 2), BIT(X_OK, 1), { }
	},
	[FLAGS_RENAME] = (const struct flag[]){
		BIT(RENAME_NOREPLACE, 1), BIT(RENAME_EXCHANGE, 2), BIT(RENAME_WHITEOUT, 4), { }
	},
	[FLAGS_CLONE] = (const struct flag[]){
		BIT(CLONE_VM, 0x100), BIT(CLONE_FS, 0x200), BIT(CLONE_FILES, 0x400),
		BIT(CLONE_SIGHAND, 0x800), BIT(CLONE_PIDFD, 0x1000), BIT(CLONE_PTRACE, 0x2000),
		BIT(CLONE_VFORK, 0x4000), BIT(CLONE_PARENT, 0x8000), BIT(CLONE_THREAD, 0x10000),
		BIT(CLONE_NEWNS, 0x20000), BIT(CLONE_SYSVSEM, 0x40000),
		BIT(CLONE_SETTLS, 0x80000), BIT(CLONE_PARENT_SETTID, 0x100000),
		BIT(CLONE_CHILD_CLEARTID, 0x200000), BIT(CLONE_UNTRACED, 0x800000),
		BIT(CLONE_CHILD_SETTID, 0x1000000), BIT(CLONE_NEWCGROUP, 0x2000000),
		BIT(CLONE_NEWUTS, 0x4000000), BIT(CLONE_NEWIPC, 0x8000000),
		BIT(CLONE_NEWUSER, 0x10000000), BIT(CLONE_NEWPID, 0x20000000),
		BIT(CLONE_NEWNET, 0x40000000), BIT(CLONE_IO, 0x80000000),
		BIT(CLONE_CLEAR_SIGHAND, 0x100000000), BIT(CLONE_INTO_CGROUP, 0x200000000),
		BIT(CLONE_NEWTIME, 0x80), { }
	},
	[FLAGS_MSG] = (const struct flag[]){
		BIT(MSG_OOB, 1), BIT(MSG_PEEK, 2), BIT(MSG_DONTROUTE, 4), BIT(MSG_TRUNC, 0x20),
		BIT(MSG_DONTWAIT, 0x40), BIT(MSG_EOR, 0x80), BIT(MSG_CONFIRM, 0x800),
		BIT(MSG_MORE, 0x8000), BIT(MSG_ZEROCOPY, 0x4000000), BIT(MSG_FASTOPEN, 0x20000000),
		BIT(MSG_WAITALL, 0x100), BIT(MSG_ERRQUEUE, 0x2000), BIT(MSG_NOSIGNAL, 0x4000),
		BIT(MSG_WAITFORONE, 0x10000), BIT(MSG_CMSG_CLOEXEC, 0x40000000), { }
	},
	[FLAGS_CLOSE_RANGE] = (const struct flag[]){
		BIT(CLOSE_RANGE_UNSHARE, 2), BIT(CLOSE_RANGE_CLOEXEC, 4), { }
	},
	[FLAGS_FILE_TYPE] = (const struct flag[]){
		FIELD(S_IFREG, 0170000, 0100000), FIELD(S_IFDIR, 0170000, 0040000),
		FIELD(S_IFLNK, 0170000, 0120000), FIELD(S_IFCHR, 0170000, 0020000),
		FIELD(S_IFBLK, 0170000, 0060000), FIELD(S_IFIFO, 0170000, 0010000),
		FIELD(S_IFSOCK, 0170000, 0140000), { }
	},
};

const struct machine *machine_find(const char *name)
{
	static const struct machine unknown;

	for (size_t i = 0; i < G_N_ELEMENTS(machines); i++)
		if (g_pattern_match_simple(machines[i].pattern, name))
			return machines[i].machine;
	return &unknown;
}

const char *machine_family(const struct machine *machine)
{
	return machine->family ?: "";
}

const char *machine_variant(const struct machine *machine)
{
	return machine->variant ?: "";
}

static const char *lookup(struct names names, int number)
{
	return number >= 0 && number < names.count ? names.names[number] : NULL;
}

static const char *numbered(const char *prefix, int number)
{
	char name[32];

	snprintf(name, sizeof(name), "%s%d", prefix, number);
	return g_intern_string(name);
}

const char *machine_error(const struct machine *machine, int error)
{
	static const struct names base = NAMES(base_errors), kernel = NAMES(kernel_errors);

	return lookup(base, error) ?: lookup(machine->own_errors, error) ?:
	       lookup(machine->errors, error) ?: lookup(kernel, error - FIRST_KERNEL_ERROR) ?:
	       numbered("errno_", error);
}

const char *machine_signal(const struct machine *machine, int signal)
{
	return lookup(machine->signals, signal) ?: numbered("SIG", signal);
}

static const struct flag *flags_of(const struct machine *machine, enum flag_set set)
{
	return set < FLAGS_PROT ? machine->flags[set] : common_flags[set];
}

void machine_flags(const struct machine *machine, GString *out, enum flag_set set, u64 value)
{
	size_t start = out->len;
	u64 taken = 0;

	for (const struct flag *flag = flags_of(machine, set); flag && flag->name; flag++) {
		if ((value & flag->mask) != flag->bits || (taken & flag->mask))
			continue;
		taken |= flag->mask;
		if (out->len > start && *flag->name)
			g_string_append_c(out, '|');
		g_string_append(out, flag->name);
	}
	if ((value & ~taken) || out->len == start)
		g_string_append_printf(out, "%s%#llx", out->len > start ? "|" : "", value & ~taken);
}

bool machine_has_flag(const struct machine *machine, enum flag_set set, u64 value,
		      const char *name)
{
	for (const struct flag *flag = flags_of(machine, set); flag && flag->name; flag++)
		if ((value & flag->mask) == flag->bits && !strcmp(flag->name, name))
			return true;
	return false;
}
