/* SPDX-License-Identifier: GPL-2.0 */
/* One argument of a call, as people read it. */
#ifndef LTTREPORT_ARGUMENT_H
#define LTTREPORT_ARGUMENT_H

#include "model/file.h"
#include "signature.h"

struct argument {
	const struct parameter *parameter;
	s64 value;
	GString *text;		/* safe to print */
	bool filled;		/* an event has told what it points to */
	char *string;		/* that, if it is text */
	char *path;		/* the true name of its file */
	int global_pid;		/* of an id in another pid namespace; else 0 */
};

/* Sets the text and the path of arguments[@index] from its register, as the call begins. */
void argument_describe(struct argument *arguments, unsigned int index, const struct model *model,
		       const struct thread *thread);

/* Each of these appends to @out. @file may be NULL. */
void show_descriptor(GString *out, int fd, const struct file *file);
void show_open_flags(GString *out, const struct machine *machine, enum flag_set set, u64 flags);
/* The family and the address in a socket's event. */
void show_socket_address(GString *out, const struct event *event);
/* What an fs_stat has found. */
void show_file_status(GString *out, const struct machine *machine, const struct event *event);
void show_exec_arguments(GString *out, const struct event *event);

/* The host's id for what @thread calls @pid, which is negative for a group; 0 if not known. */
int global_pid(const struct model *model, const struct thread *thread, s64 pid);

#endif /* LTTREPORT_ARGUMENT_H */
