// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "error.h"
#include "swap.h"
#include "text.h"
#include "trace.h"
#include "trim.h"

#define METADATA	"metadata"
#define METADATA_END	"};\n"

/* Readers skip hidden files. */
#define METADATA_NEW	".metadata"

static struct short_text stream_name(const struct trace *trace, u32 index)
{
	struct short_text name = { TRACE_STATE };

	if (index < trace->nr_cpus)
		snprintf(name.text, sizeof(name.text), "cpu%u", index);
	return name;
}

static int write_failed(const struct trace *trace, const char *name)
{
	return fail("cannot write %s/%s: %m", trace->dir->path, name);
}

int trace_init(struct trace *trace, u32 nr_cpus)
{
	*trace = (struct trace){ .nr_cpus = nr_cpus };
	trace->streams = calloc(nr_cpus + 1, sizeof(*trace->streams));
	if (!trace->streams)
		return fail("out of memory");
	for (u32 i = 0; i <= nr_cpus; i++)
		trace->streams[i].fd = -1;
	return 0;
}

void trace_free(struct trace *trace)
{
	for (u32 i = 0; trace->streams && i <= trace->nr_cpus; i++)
		close_fd(&trace->streams[i].fd);
	free(trace->streams);
	trace->streams = NULL;
	trace->dir = NULL;
}

static int create_metadata(struct trace *trace, const char *name, const char *text)
{
	int fd = dir_create_file(trace->dir, name);
	int error;

	if (fd < 0)
		return -1;
	trace->metadata_bytes = strlen(text);
	error = write_at(fd, text, trace->metadata_bytes, 0);
	if (close(fd) || error) {
		write_failed(trace, METADATA);
		unlinkat(trace->dir->fd, name, 0);
		return -1;
	}
	return 0;
}

int trace_begin(struct trace *trace, const struct dir *dir, const char *metadata)
{
	trace->dir = dir;

	/* Of two writers that both found the directory empty, one fails here. */
	return create_metadata(trace, METADATA, metadata);
}

int trace_update_metadata(struct trace *trace, const char *metadata)
{
	if (create_metadata(trace, METADATA_NEW, metadata))
		return -1;
	if (renameat(trace->dir->fd, METADATA_NEW, trace->dir->fd, METADATA))
		return write_failed(trace, METADATA);
	return 0;
}

static int append(struct trace *trace, u32 cpu, struct ltt_packet *packet)
{
	struct stream *stream = &trace->streams[cpu];
	struct ltt_packet header = *packet;
	int error;

	if (trace->swapped)
		swap_packet(packet);
	error = write_at(stream->fd, packet, packet_bytes(&header), stream->size);
	*packet = header;
	if (error) {
		write_failed(trace, stream_name(trace, cpu).text);
		/* One torn packet would make babeltrace2 refuse every stream. */
		if (ftruncate(stream->fd, stream->size))
			set_error("%s; 'lttreport repair' can save the rest", last_error());
		return -1;
	}
	stream->size += packet_bytes(packet);
	trace->bytes += packet_bytes(packet);
	trace->events += packet->event_count;
	return 0;
}

static struct ltt_packet empty_packet(const struct ltt_packet *model, u64 seq, u64 time, u64 lost)
{
	struct ltt_packet packet = *model;

	packet.event_count = 0;
	packet.timestamp_begin = time;
	packet.timestamp_end = time;
	packet.events_discarded = lost;
	packet.packet_seq_num = seq;
	packet.content_size = 8 * sizeof(packet);
	packet.packet_size = 8 * sizeof(packet);
	return packet;
}

int trace_write(struct trace *trace, struct ltt_packet *packet)
{
	u32 cpu = packet->stream_instance_id;
	struct stream *stream = &trace->streams[cpu];
	u64 gap_begin = stream->last.timestamp_end ?: packet->timestamp_begin;

	if (stream->fd < 0) {
		stream->fd = dir_create_file(trace->dir, stream_name(trace, cpu).text);
		if (stream->fd < 0)
			return -1;
	}
	stream->last = *packet;
	packet->events_discarded -= stream->lost_earlier;

	/* babeltrace2 gives a number only for a rise between two packets. */
	if (!stream->size && packet->events_discarded) {
		struct ltt_packet first;

		first = empty_packet(packet, packet->packet_seq_num - 1, gap_begin, 0);
		if (append(trace, cpu, &first))
			return -1;
	}
	return append(trace, cpu, packet);
}

int trace_write_losses(struct trace *trace, u32 cpu, u64 lost)
{
	const struct ltt_packet *last = &trace->streams[cpu].last;
	struct ltt_packet packet;

	if (!last->magic || lost <= last->events_discarded)
		return 0;
	packet = empty_packet(last, last->packet_seq_num + 1, last->timestamp_end, lost);
	return trace_write(trace, &packet);
}

int trace_begin_state(struct trace *trace)
{
	struct stream *state = &trace->streams[trace->nr_cpus];

	state->fd = dir_create_file(trace->dir, TRACE_STATE);
	return state->fd;
}

int trace_end_state(struct trace *trace, int result)
{
	struct stream *state = &trace->streams[trace->nr_cpus];
	off_t size = trim_stream(state->fd, false);

	if (result < 0)
		errno = -result;
	if (result < 0 || size < 0)
		return write_failed(trace, TRACE_STATE);

	state->size = size;
	trace->state_bytes = size;
	trace->events += result;
	if (!size) {
		close_fd(&state->fd);
		unlinkat(trace->dir->fd, TRACE_STATE, 0);
	}
	return 0;
}

int trace_sync(struct trace *trace)
{
	for (u32 i = 0; i <= trace->nr_cpus; i++) {
		int fd = trace->streams[i].fd;

		if (fd >= 0 && fdatasync(fd) && errno != EINVAL)
			return write_failed(trace, stream_name(trace, i).text);
	}
	return 0;
}

/* Returns the text to free, or NULL. */
static char *complete_metadata(const struct trace *trace, const char *metadata, const char *env)
{
	const char *separator = "";
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	fwrite(metadata, 1, strlen(metadata) - strlen(METADATA_END), out);
	fprintf(out, "%s\tcomplete = 1;\n\tstreams = \"", env);
	for (u32 i = 0; i <= trace->nr_cpus; i++) {
		if (!trace->streams[i].size)
			continue;
		fprintf(out, "%s%s=%" PRIu64, separator, stream_name(trace, i).text,
			trace->streams[i].size);
		separator = " ";
	}
	fputs("\";\n" METADATA_END, out);
	return fclose(out) ? NULL : text;
}

int trace_end(struct trace *trace, const char *metadata, const char *env)
{
	size_t length = strlen(metadata), tail = strlen(METADATA_END);
	char *text;
	int error;

	if (length < tail || strcmp(metadata + length - tail, METADATA_END))
		return fail("the metadata of %s does not end with its env block", trace->dir->path);

	for (u32 i = 0; i <= trace->nr_cpus; i++) {
		int fd = trace->streams[i].fd;

		/* A network file system may report a failed write only now. */
		trace->streams[i].fd = -1;
		if (fd >= 0 && close(fd))
			return write_failed(trace, stream_name(trace, i).text);
	}

	text = complete_metadata(trace, metadata, env);
	if (!text)
		return fail("out of memory");
	error = trace_update_metadata(trace, text);
	free(text);
	if (!error)
		trace->dir = NULL;
	return error;
}

void trace_next_chunk(struct trace *trace)
{
	trace->events = 0;
	trace->bytes = 0;
	trace->state_bytes = 0;
	for (u32 i = 0; i <= trace->nr_cpus; i++) {
		trace->streams[i].size = 0;
		trace->streams[i].lost_earlier = trace->streams[i].last.events_discarded;
	}
}
