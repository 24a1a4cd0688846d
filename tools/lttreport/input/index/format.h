/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An index holds copies of the few events that have a lasting effect. Replaying it up to
 * a seek point leaves the model as a reading of the whole trace would. replay/sieve.c
 * chooses the events.
 *
 *   key | block | entries... | block | entries... | ... | last block
 *
 * It is a cache, and only the program that wrote it reads it. So it is in this
 * machine's byte order, and its format can change at any time.
 */
#ifndef LTTREPORT_INDEX_FORMAT_H
#define LTTREPORT_INDEX_FORMAT_H

#include "input/trace.h"

/* It changes with any file of the trace, and with the program. */
struct index_key {
	u8 digest[32];
};

enum block_end { BLOCK_GOES_ON, BLOCK_SEEK_POINT, BLOCK_LAST };

/* All times are counted from the trace's begin. */
struct index_block {
	u32 checksum;		/* of the rest of this header, and of the entries */
	u32 end;		/* enum block_end */
	u64 time;		/* of the seek point; all of the entries are earlier */
	u64 size;		/* of the entries */
};

#define ENTRY_ALIGN	8

/* The event's bytes follow, padded to ENTRY_ALIGN. The end of a gap has its count of losses. */
struct index_entry {
	u64 time;
	u32 cpu;
	int tid;
	u16 type;
	u16 id;			/* of its class, if it has bytes */
	u32 size;
};

/* With the @size bytes of its event. */
static inline size_t entry_length(size_t size)
{
	return sizeof(struct index_entry) + (size + ENTRY_ALIGN - 1) / ENTRY_ALIGN * ENTRY_ALIGN;
}

/* Whether the reader makes up events of this type, which therefore have no class. */
static inline bool type_is_made_up(enum event_type type)
{
	return type != EV_OTHER && type <= EV_GAP_END;
}

#endif /* LTTREPORT_INDEX_FORMAT_H */
