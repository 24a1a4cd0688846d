/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_OPTIONS_H
#define LTTREPORT_OPTIONS_H

#include "model/model.h"

enum {
	OPT_JSON	= 1 << 0,
	OPT_PID		= 1 << 1,
	OPT_COMM	= 1 << 2,
	OPT_BEGIN	= 1 << 3,
	OPT_END		= 1 << 4,
	OPT_TOP		= 1 << 5,
	OPT_OUTPUT	= 1 << 6,
	OPT_FORMAT	= 1 << 7,
	OPT_FAILED	= 1 << 8,
	OPT_RAW		= 1 << 9,
	OPT_HISTOGRAM	= 1 << 10,
	OPT_USED	= 1 << 11,
	OPT_HOST	= 1 << 12,
	OPT_HELP	= 1 << 13,
	OPT_CALLS	= 1 << 14,
	OPT_PATH	= 1 << 15,
	OPT_SUCCEEDED	= 1 << 16,
	OPT_ERROR	= 1 << 17,
	OPT_SLOWER	= 1 << 18,
	OPT_STAMPS	= 1 << 19,
	OPT_CSV		= 1 << 20,
	OPT_OFF_CPU	= 1 << 21,
	OPT_FOLDED	= 1 << 22,
	OPT_SOURCE	= 1 << 23,
	OPT_SYSROOT	= 1 << 24,
	OPT_DEBUG_DIR	= 1 << 25,
	OPT_IP		= 1 << 26,
	OPT_STACKS	= 1 << 27,
	OPT_RAW_TIMES	= 1 << 28,

	OPT_SELECT	= OPT_HOST | OPT_PID | OPT_COMM | OPT_BEGIN | OPT_END | OPT_RAW_TIMES,
	OPT_SYMBOLS	= OPT_SOURCE | OPT_SYSROOT | OPT_DEBUG_DIR,
	/* Those that choose among the lines of a log. */
	OPT_LINES	= OPT_CALLS | OPT_PATH | OPT_FAILED | OPT_SUCCEEDED | OPT_ERROR |
		OPT_SLOWER,
};

struct options {
	unsigned int given;
	char *const *directories;	/* ends with NULL */
	const char *output, *format;
	const char *sysroot, *debug_dir;
	const char *begin, *end;
	unsigned int top;
	GArray *pids;
	GPtrArray *comms, *hosts;

	GPtrArray *calls;	/* of struct call_set */
	GPtrArray *paths, *errors;
	u64 slower;
	unsigned int stamps;	/* how often -t was given */
};

/* What times on the command line are relative to; as in struct trace. */
struct extent {
	u64 begin, end;
	s64 epoch;
	const GArray *eras;	/* NULL for several hosts, which are aligned by one offset each */
};

/* @argv starts with the command's name. */
void options_parse(struct options *options, int argc, char **argv, unsigned int allowed);
/* For a command that has options of its own: the two steps of that. @value may be NULL. */
void options_init(struct options *options);
void options_store(struct options *options, unsigned int bit, char *value);
/* These read the value of --@option, or die. */
int options_number(const char *option, const char *text);
u64 options_duration(const char *option, const char *text);
void options_help(unsigned int allowed);
void options_window(const struct options *options, const struct extent *extent,
		    u64 *from, u64 *to);
/* By --pid and --comm, and the name that the thread has now. */
bool options_select(const struct options *options, const struct thread *thread);

/* Whether only some threads are wanted. */
static inline bool options_narrow(const struct options *options)
{
	return options->given & (OPT_PID | OPT_COMM);
}

static inline unsigned int options_top(const struct options *options, unsigned int otherwise)
{
	return options->given & OPT_TOP ? options->top : otherwise;
}

#endif /* LTTREPORT_OPTIONS_H */
