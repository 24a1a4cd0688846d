/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Perfetto's own format is a list of TracePacket messages. They need not be in order of time.
 * Each belongs to a sequence, within which a name can be sent once and then referred to by an
 * id. A host's packets are one sequence.
 *
 * The numbers of fields in this folder are those of Perfetto's perfetto_trace.proto.
 */
#ifndef LTTREPORT_PERFETTO_SEQUENCE_H
#define LTTREPORT_PERFETTO_SEQUENCE_H

#include "ids.h"
#include "output/protobuf.h"
#include "report/fleet.h"

enum packet_kind {
	PACKET_FTRACE_EVENTS = 1,
	PACKET_TRACK_EVENT = 11,
	PACKET_TRACK_DESCRIPTOR = 60,
	PACKET_PERF_SAMPLE = 66,
};

/* The fields of InternedData. Each is a table with ids of its own. */
enum interned_table {
	INTERNED_CATEGORIES = 1,
	INTERNED_EVENT_NAMES = 2,
	INTERNED_ANNOTATION_NAMES = 3,
	INTERNED_FUNCTION_NAMES = 5,
	INTERNED_FRAMES = 6,
	INTERNED_CALLSTACKS = 7,
	INTERNED_BUILD_IDS = 16,
	INTERNED_MAPPING_PATHS = 17,
	INTERNED_MAPPINGS = 19,
	NR_INTERNED_TABLES
};

/* The first field of an entry in any of those. */
#define INTERNED_ID	1

struct sequence {
	struct host *host;
	struct ids *ids;
	GString *interned;	/* the new entries, which go out with the current packet */

	/* The rest is private. */
	FILE *file;
	GString *packet;
	size_t packet_start, payload_start;
	GHashTable *tables[NR_INTERNED_TABLES];
	bool started;
};

struct sequence *sequence_new(struct host *host, struct id_space *space, FILE *file);

/* Begins a packet. Append the fields of its message to the result, then call sequence_end(). */
GString *sequence_begin(struct sequence *sequence, enum packet_kind kind, u64 time);
void sequence_end(struct sequence *sequence);

/* As protobuf_intern(). If @key is new, the caller appends its entry to @sequence->interned. */
bool sequence_intern(struct sequence *sequence, enum interned_table table, const void *key,
		     u64 *id);
/* For a table of strings. @raw is also the key, so it must never be freed or changed. */
u64 sequence_string(struct sequence *sequence, enum interned_table table, const char *raw);

/* A string field from any bytes. */
void put_raw_text(GString *out, unsigned int field, const char *raw);

#endif /* LTTREPORT_PERFETTO_SEQUENCE_H */
