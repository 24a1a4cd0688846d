/* SPDX-License-Identifier: GPL-2.0 */
/* A stream's file in memory. The mapping lets it be read even after it is deleted. */
#ifndef LTTREPORT_MAPPED_H
#define LTTREPORT_MAPPED_H

#include "lib/names.h"
#include "util.h"

struct mapped_file {
	char *path;
	struct stream_name name;
	const u8 *data;		/* NULL if it is empty, or is resting */
	u64 size;		/* when it was first mapped; what it gains later is not read */
	u64 inode;
	int fd;			/* for mapped_peek(), or -1 */
	u64 dropped;		/* memory is no longer taken up by what lies before this */
};

/* NULL if the file is gone. */
struct mapped_file *mapped_open(const char *directory, const char *name);
void mapped_close(void *data);

/* Copies a few bytes. Where their neighbours are not wanted, this is cheaper than a fault. */
void mapped_peek(struct mapped_file *mapped, u64 offset, void *to, size_t size);
/* Until the next peek at the file's start, peeks come from the mapping. */
void mapped_stop_peeking(struct mapped_file *mapped);

/* The caller has no more use for what lies before @offset. It can still be read. */
void mapped_drop(struct mapped_file *mapped, u64 offset);

/* A process can have only so many mappings. Between these two, this one may be gone. */
void mapped_rest(struct mapped_file *mapped);
/* False if the file has been deleted or cut short since. */
bool mapped_wake(struct mapped_file *mapped);

#endif /* LTTREPORT_MAPPED_H */
