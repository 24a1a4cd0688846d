/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The names of the traced machine's errors, signals and flags. No number comes
 * from the host's headers. What a machine's table lacks is shown as a number.
 */
#ifndef LTTREPORT_MACHINE_H
#define LTTREPORT_MACHINE_H

#include "input/syscall.h"
#include "util.h"

/* The same on every architecture. */
#define ERROR_NOENT	2
#define ERROR_SRCH	3
#define MAX_ERROR	4095
#define SIGNAL_KILL	9
#define FLAG_PEEK	0x2
#define FLAG_DONT_WAIT	0x40
#define FLAG_EMPTY_PATH	0x1000

enum flag_set {
	FLAGS_OPEN,
	FLAGS_PIPE,
	FLAGS_MAP,
	FLAGS_SOCKET,
	/* These are the same everywhere. */
	FLAGS_PROT,
	FLAGS_AT,
	FLAGS_ACCESS,
	FLAGS_RENAME,
	FLAGS_CLONE,
	FLAGS_MSG,
	FLAGS_CLOSE_RANGE,
	FLAGS_FILE_TYPE,
	NR_FLAG_SETS
};

struct machine;

/* @name is as from uname. */
const struct machine *machine_find(const char *name);
/* "generic" or "powerpc": whose numbers it has for ioctls and socket options. Else "". */
const char *machine_family(const struct machine *machine);
/* Likewise, for a machine that gives another meaning to a few of its family's numbers. */
const char *machine_variant(const struct machine *machine);
/* These strings are never freed. */
const char *machine_error(const struct machine *machine, int error);
const char *machine_signal(const struct machine *machine, int signal);
void machine_flags(const struct machine *machine, GString *out, enum flag_set set, u64 value);
/* Whether @value has the flag of this name. */
bool machine_has_flag(const struct machine *machine, enum flag_set set, u64 value,
		      const char *name);

/* The error number in a syscall's result, or 0. */
static inline int result_error(s64 ret)
{
	return ret < 0 && ret >= -MAX_ERROR ? -ret : 0;
}

/* For the flags of an mmap. */
static inline bool machine_maps_shared(const struct machine *machine, u64 flags)
{
	return machine_has_flag(machine, FLAGS_MAP, flags, "MAP_SHARED") ||
	       machine_has_flag(machine, FLAGS_MAP, flags, "MAP_SHARED_VALIDATE");
}

/* A 32-bit task's results are sign-extended, the upper half of its addresses too. */
static inline s64 syscall_result(const struct syscall *syscall, s64 ret)
{
	if (syscall && syscall->gives_address && ret < -MAX_ERROR && ret >= G_MININT32)
		return (u32)ret;
	return ret;
}

#endif /* LTTREPORT_MACHINE_H */
