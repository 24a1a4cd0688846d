// SPDX-License-Identifier: GPL-2.0
#include <err.h>

#include "buffer/read.h"
#include "consumer.h"

long consumer_read(struct ltt_session *session, unsigned int cpu, u64 seq, void *packet)
{
	struct ltt_read request = { (uintptr_t)packet, session->config.subbuf_size, cpu, seq };

	return ltt_channel_read(&session->channel, &request);
}

static void append(const char *directory, const char *name, const void *bytes, size_t size)
{
	char path[PATH_MAX];
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s", directory, name);
	file = fopen(path, "a");
	if (!file || !fwrite(bytes, size, 1, file) || fclose(file))
		err(1, "cannot write %s", path);
}

void consumer_save_packet(const char *directory, const struct ltt_packet *packet)
{
	char name[16] = "state";

	if (packet->stream_instance_id != LTT_STREAM_STATEDUMP)
		snprintf(name, sizeof(name), "cpu%u", packet->stream_instance_id);
	append(directory, name, packet, packet->packet_size / BITS_PER_BYTE);
}

void consumer_save_metadata(const char *directory, const struct ltt_session *session)
{
	append(directory, "metadata", session->metadata, session->metadata_size);
}

void consumer_dump(struct ltt_session *session, void (*take)(struct ltt_packet *packet))
{
	struct ltt_packet header, *packet;
	size_t size, length;
	char *bytes;
	struct file file = { .output = open_memstream(&bytes, &size) };

	if (ltt_session_dump(session, &file) < 0 || fclose(file.output))
		errx(1, "the state dump failed");
	for (size_t at = 0; at < size; at += length) {
		memcpy(&header, bytes + at, sizeof(header));
		length = header.packet_size / BITS_PER_BYTE;
		packet = memcpy(vmalloc(length), bytes + at, length);
		take(packet);
		vfree(packet);
	}
	free(bytes);
}
