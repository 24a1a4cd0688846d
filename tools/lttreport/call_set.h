/* SPDX-License-Identifier: GPL-2.0 */
/* A set of syscalls, as strace takes it after "-e trace=". */
#ifndef LTTREPORT_CALL_SET_H
#define LTTREPORT_CALL_SET_H

#include "util.h"

/* The file call_classes.txt. */
extern const char call_classes[];

struct call_set {
	bool negated;
	GPtrArray *globs;
	GPtrArray *expressions;	/* of GRegex */
	GPtrArray *required;	/* the names that are a mistake if the kernel has no such call */
};

/* Dies of a mistake. The result is never freed. */
struct call_set *call_set_parse(const char *text);
bool call_set_has(const struct call_set *set, const char *name);

#endif /* LTTREPORT_CALL_SET_H */
