// SPDX-License-Identifier: GPL-2.0
/*
 * A walk over packet headers. It gives a trace's extent and losses before any
 * event is decoded, and names damage that libbabeltrace2 would only refuse.
 */
#include <byteswap.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "packets.h"

bool packet_is_foreign(const struct ltt_packet *packet)
{
	return packet->magic == bswap_32(LTT_PACKET_MAGIC);
}

void packet_swap(struct ltt_packet *packet)
{
	packet->magic = bswap_32(packet->magic);
	packet->stream_id = bswap_32(packet->stream_id);
	packet->stream_instance_id = bswap_32(packet->stream_instance_id);
	packet->event_count = bswap_32(packet->event_count);
	packet->timestamp_begin = bswap_64(packet->timestamp_begin);
	packet->timestamp_end = bswap_64(packet->timestamp_end);
	packet->events_discarded = bswap_64(packet->events_discarded);
	packet->packet_seq_num = bswap_64(packet->packet_seq_num);
	packet->content_size = bswap_32(packet->content_size);
	packet->packet_size = bswap_32(packet->packet_size);
	packet->cpu_id = bswap_32(packet->cpu_id);
	packet->start_tid = bswap_32(packet->start_tid);
}

/* Why @packet cannot follow those in @packets, or NULL. */
static const char *check(const struct packets *packets, const struct ltt_packet *packet)
{
	u64 size = packet->packet_size / 8, left = packets->size - packets->whole;

	if (!packet->magic)
		return "zeroes in place of a packet";
	if (left < sizeof(*packet))
		return "a truncated packet";
	if (packet->magic != LTT_PACKET_MAGIC || size < sizeof(*packet) ||
	    packet->packet_size % 8 || packet->content_size != packet->packet_size ||
	    packet->timestamp_begin < packets->end ||
	    packet->timestamp_end < packet->timestamp_begin ||
	    packet->events_discarded < packets->lost)
		return "a corrupt packet header";
	return size > left ? "a truncated packet" : NULL;
}

void packets_scan(const char *path, struct packets *packets)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct stat st;

	if (fd < 0 || fstat(fd, &st))
		die("cannot read %s: %s", path, strerror(errno));
	*packets = (struct packets){ .size = st.st_size };

	while (packets->whole < packets->size) {
		struct ltt_packet packet = { 0 };

		if (pread(fd, &packet, sizeof(packet), packets->whole) < 0)
			die("cannot read %s: %s", path, strerror(errno));
		if (packet_is_foreign(&packet))
			packet_swap(&packet);
		packets->damage = check(packets, &packet);
		if (packets->damage)
			break;

		if (!packets->count++)
			packets->begin = packet.timestamp_begin;
		else if (packet.timestamp_begin != packets->end)
			packets->gaps = true;
		packets->end = packet.timestamp_end;
		packets->events += packet.event_count;
		packets->lost = packet.events_discarded;
		packets->last = packets->whole;
		packets->whole += packet.packet_size / 8;
	}
	close(fd);
}
