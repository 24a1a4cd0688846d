// SPDX-License-Identifier: GPL-2.0
/* Packets have no checksum, so they are judged by whether they decode. */
#include <unistd.h>

#include "confine.h"
#include "decode.h"
#include "disk.h"
#include "input/packets.h"
#include "input/source.h"

struct trial {
	const char *bench;
	const u8 *packets;
	size_t size;
	struct ltt_packet header;
	struct decoded decoded;
};

/* False once an event lies outside the packet's time, as zeroes soon do. */
static bool note_event(struct trial *trial, const bt_message *message)
{
	u64 time = bt_clock_snapshot_get_value(
		bt_message_event_borrow_default_clock_snapshot_const(message));
	struct decoded *decoded = &trial->decoded;

	if (time < decoded->last_time || time > trial->header.timestamp_end ||
	    decoded->count == trial->header.event_count)
		return false;
	decoded->count++;
	decoded->last_time = time;
	decoded->last_id = bt_event_class_get_id(
		bt_event_borrow_class_const(bt_message_event_borrow_event_const(message)));
	return true;
}

static bool note_message(struct trial *trial, const bt_message *message)
{
	struct decoded *decoded = &trial->decoded;

	switch (bt_message_get_type(message)) {
	case BT_MESSAGE_TYPE_PACKET_BEGINNING:
		if (trial->size - decoded->sound < sizeof(trial->header))
			return false;
		memcpy(&trial->header, trial->packets + decoded->sound, sizeof(trial->header));
		packet_load(&trial->header);
		decoded->count = 0;
		decoded->last_time = trial->header.timestamp_begin;
		return true;
	case BT_MESSAGE_TYPE_EVENT:
		return note_event(trial, message);
	case BT_MESSAGE_TYPE_PACKET_END:
		if (decoded->count != trial->header.event_count)
			return false;
		decoded->sound += packet_bytes(&trial->header);
		return true;
	default:
		return true;
	}
}

static void try(void *state)
{
	struct trial *trial = state;
	struct source *source = source_open((const char *[]){ trial->bench, NULL });
	bool going = source && source_nr_streams(source);
	bt_message_array_const messages;
	int count;

	trial->decoded.opened = source;
	while (going && (count = source_read(source, 0, &messages)) > 0) {
		for (int i = 0; i < count; i++) {
			going = going && note_message(trial, messages[i]);
			bt_message_put_ref(messages[i]);
		}
	}
	bt_current_thread_clear_error();
	if (source)
		source_close(source);
}

struct decoded decode(const char *bench, const u8 *packets, size_t size)
{
	g_autofree char *path = g_build_filename(bench, "packets", NULL);
	struct trial trial = { .bench = bench, .packets = packets, .size = size };

	file_write(path, packets, size);
	confine(try, &trial, sizeof(trial));
	unlink(path);
	return trial.decoded;
}
