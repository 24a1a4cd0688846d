/* SPDX-License-Identifier: GPL-2.0 */
/* Boils the events about files and sockets down to who did what to which. */
#ifndef LTTREPORT_ACCESS_H
#define LTTREPORT_ACCESS_H

#include "model.h"

enum access_kind {
	ACCESS_LOOK,		/* names the file, and leaves its contents alone */
	ACCESS_OPEN,
	ACCESS_READ,
	ACCESS_WRITE,
	ACCESS_LOAD,		/* mapped or executed */
	ACCESS_CHANGE,		/* created, truncated, or mapped for writing */
	ACCESS_REMOVE,
	ACCESS_ATTRIBUTES,	/* its mode, owner, times or extended attributes changed */
};

struct access {
	enum access_kind kind;
	struct thread *thread;	/* for io_uring, of the process that asked */
	const char *name;	/* a path where there is one; never NULL */
	s64 ret;		/* bytes or 0, or a negative error */
	u32 flags;		/* of an open */
	struct file *file;	/* whose bytes were read or written; NULL if not known */
	const char *peer;	/* of a datagram that has its own address, or NULL */
};

struct access_decoder;

struct access_decoder *access_decoder_new(struct model *model,
					  void (*handle)(void *, const struct access *),
					  void *data);
/* From an observer's event(). Calls the handler up to twice. */
void access_decode(struct access_decoder *decoder, struct thread *thread,
		   const struct event *event);

#endif /* LTTREPORT_ACCESS_H */
