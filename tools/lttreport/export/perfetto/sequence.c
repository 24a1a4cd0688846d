// SPDX-License-Identifier: GPL-2.0
#include "output/text.h"
#include "sequence.h"

enum { TRACE_PACKET = 1 };
enum { PACKET_TIME = 8, PACKET_SEQUENCE = 10, PACKET_INTERNED = 12, PACKET_FLAGS };
enum { PACKET_MACHINE = 98 };
enum { FLAG_TABLES_CLEARED = 1, FLAG_NEEDS_TABLES = 2 };
enum { INTERNED_TEXT = 2 };

struct sequence *sequence_new(struct host *host, struct id_space *space, FILE *file)
{
	struct sequence *sequence = g_new(struct sequence, 1);

	*sequence = (struct sequence){
		.host = host,
		.ids = ids_new(space),
		.interned = g_string_new(NULL),
		.file = file,
		.packet = g_string_new(NULL),
	};
	return sequence;
}

GString *sequence_begin(struct sequence *sequence, enum packet_kind kind, u64 time)
{
	const unsigned int machine = sequence->host - sequence->host->fleet->hosts;
	GString *packet = g_string_truncate(sequence->packet, 0);

	sequence->packet_start = protobuf_begin(packet, TRACE_PACKET);
	/* A kernel event has its time inside. */
	if (kind != PACKET_FTRACE_EVENTS)
		protobuf_number(packet, PACKET_TIME, time);
	protobuf_number(packet, PACKET_SEQUENCE, machine + 1);
	if (machine)
		protobuf_number(packet, PACKET_MACHINE, machine);
	if (!sequence->started)
		protobuf_number(packet, PACKET_FLAGS, FLAG_TABLES_CLEARED);
	else if (kind != PACKET_FTRACE_EVENTS)
		protobuf_number(packet, PACKET_FLAGS, FLAG_NEEDS_TABLES);
	sequence->started = true;
	sequence->payload_start = protobuf_begin(packet, kind);
	return packet;
}

void sequence_end(struct sequence *sequence)
{
	GString *packet = sequence->packet;

	protobuf_end(packet, sequence->payload_start);
	if (sequence->interned->len) {
		protobuf_message(packet, PACKET_INTERNED, sequence->interned);
		sequence->interned = g_string_new(NULL);
	}
	protobuf_end(packet, sequence->packet_start);
	fwrite(packet->str, 1, packet->len, sequence->file);
}

bool sequence_intern(struct sequence *sequence, enum interned_table table, const void *key,
		     u64 *id)
{
	if (!sequence->tables[table])
		sequence->tables[table] = g_hash_table_new(NULL, NULL);
	return protobuf_intern(sequence->tables[table], key, id);
}

u64 sequence_string(struct sequence *sequence, enum interned_table table, const char *raw)
{
	size_t entry;
	u64 id;

	if (sequence_intern(sequence, table, raw, &id)) {
		entry = protobuf_begin(sequence->interned, table);
		protobuf_number(sequence->interned, INTERNED_ID, id);
		put_raw_text(sequence->interned, INTERNED_TEXT, raw);
		protobuf_end(sequence->interned, entry);
	}
	return id;
}

void put_raw_text(GString *out, unsigned int field, const char *raw)
{
	const size_t start = protobuf_begin(out, field);

	text_utf8(out, raw);
	protobuf_end(out, start);
}
