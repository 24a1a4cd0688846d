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

bool packet_load(struct ltt_packet *packet)
{
	if (packet->magic != bswap_32(LTT_PACKET_MAGIC))
		return false;
	packet_swap(packet);
	return true;
}

const char *packets_check(const struct packets *packets, const struct ltt_packet *packet)
{
	if (!packet->magic)
		return "zeroes in place of a packet";
	if (packets->size - packets->whole < sizeof(*packet))
		return "a truncated packet";
	if (packet->magic != LTT_PACKET_MAGIC || packet_bytes(packet) < sizeof(*packet) ||
	    packet->packet_size % 8 || packet->content_size != packet->packet_size ||
	    packet->timestamp_begin < packets->end ||
	    packet->timestamp_end < packet->timestamp_begin || packet->timestamp_end >= MAX_TIME ||
	    packet->events_discarded < packets->lost)
		return "a corrupt packet header";
	return NULL;
}

void packets_add(struct packets *packets, const struct ltt_packet *packet)
{
	if (!packets->count++)
		packets->begin = packet->timestamp_begin;
	else if (packet->timestamp_begin != packets->end)
		packets->gaps = true;
	packets->end = packet->timestamp_end;
	packets->events += packet->event_count;
	packets->lost = packet->events_discarded;
	packets->whole += packet_bytes(packet);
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
		packet_load(&packet);
		packets->damage = packets_check(packets, &packet);
		if (!packets->damage && packet_bytes(&packet) > packets->size - packets->whole)
			packets->damage = "a truncated packet";
		if (packets->damage)
			break;
		packets_add(packets, &packet);
	}
	close(fd);
}
