// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "error.h"
#include "lib/checksum.h"
#include "lib/names.h"
#include "text.h"
#include "trace.h"
#include "trim.h"

/* What a seek table takes for itself, and for each packet. */
#define SEEK_TABLE_BYTES	17
#define SEEK_ENTRY_BYTES	16

/* For what the threads that write a trace's streams share: its counts and its checksums. */
static pthread_mutex_t shared_lock = PTHREAD_MUTEX_INITIALIZER;

static struct short_text name_with(const struct trace *trace, u32 index, const char *suffix)
{
	struct short_text name;

	if (index < trace->nr_cpus)
		snprintf(name.text, sizeof(name.text), PREFIX_CPU "%u%s", index, suffix);
	else
		snprintf(name.text, sizeof(name.text), NAME_STATE "%s", suffix);
	return name;
}

static struct short_text stream_name(const struct trace *trace, u32 index)
{
	return name_with(trace, index, trace->compressed ? SUFFIX_COMPRESSED : "");
}

static int write_failed(const struct trace *trace, const char *name)
{
	return fail("cannot write %s/%s: %m", trace->dir->path, name);
}

int trace_init(struct trace *trace, u32 nr_cpus, bool compressed)
{
	*trace = (struct trace){
		.nr_cpus = nr_cpus,
		.checksums = -1,
		.dump = -1,
		.compressed = compressed,
	};
	trace->streams = calloc(nr_cpus + 1, sizeof(*trace->streams));
	if (!trace->streams)
		return fail("out of memory");
	for (u32 i = 0; i <= nr_cpus; i++)
		trace->streams[i].fd = -1;
	return 0;
}

void trace_free(struct trace *trace)
{
	if (!trace->streams)
		return;
	for (u32 i = 0; i <= trace->nr_cpus; i++) {
		close_fd(&trace->streams[i].fd);
		free(trace->streams[i].frames.words);
	}
	close_fd(&trace->checksums);
	close_fd(&trace->dump);
	free(trace->shapes);
	free(trace->streams);
	trace->streams = NULL;
	trace->dir = NULL;
}

/* @fd is the new file @name, or -1 after a failure. */
static int write_metadata(struct trace *trace, int fd, const char *name, const char *text)
{
	char *sealed;
	int error;

	if (fd < 0)
		return -1;
	sealed = metadata_seal(text);
	trace->metadata_bytes = sealed ? strlen(sealed) : 0;
	error = !sealed || write_at(fd, sealed, trace->metadata_bytes, 0);
	free(sealed);
	if (close(fd) || error) {
		error = errno;
		unlinkat(trace->dir->fd, name, 0);
		errno = error;
		return write_failed(trace, NAME_METADATA);
	}
	return 0;
}

int trace_begin(struct trace *trace, const struct dir *dir, const char *metadata)
{
	if (trace->compressed && !trace->shapes) {
		trace->shapes = shapes_read(metadata);
		if (!trace->shapes)
			return fail("out of memory");
	}
	trace->dir = dir;

	/* Of two writers that both found the directory empty, one fails here. */
	return write_metadata(trace, dir_create_file(dir, NAME_METADATA), NAME_METADATA, metadata);
}

int trace_sync_metadata(const struct dir *dir)
{
	return dir_sync(dir, NAME_METADATA) ?: dir_sync(dir, ".") ?: dir_sync(dir, "..");
}

/* Renamed before its contents are on disk, the file could be empty after a power cut. */
int trace_commit_metadata(const struct dir *dir)
{
	if (dir_sync(dir, NAME_NEW_METADATA) ||
	    renameat(dir->fd, NAME_NEW_METADATA, dir->fd, NAME_METADATA))
		return -1;
	return dir_sync(dir, ".");
}

static int write_new_metadata(struct trace *trace, const char *metadata)
{
	int fd = dir_claim_file(trace->dir, NAME_NEW_METADATA);

	return write_metadata(trace, fd, NAME_NEW_METADATA, metadata);
}

int trace_update_metadata(struct trace *trace, const char *metadata)
{
	if (write_new_metadata(trace, metadata))
		return -1;
	return trace_commit_metadata(trace->dir) ? write_failed(trace, NAME_METADATA) : 0;
}

static int stream_lost(const struct trace *trace, u32 index, const char *how)
{
	return fail("%s/%s was %s while it was being written", trace->dir->path,
		    stream_name(trace, index).text, how);
}

/* Writing on would fill the disk unseen, or leave a hole that no reader gets past. */
static int check_stream(const struct trace *trace, u32 index)
{
	const struct stream *stream = &trace->streams[index];
	struct stat ours, named;

	if (fstatat(trace->dir->fd, stream_name(trace, index).text, &named, AT_SYMLINK_NOFOLLOW))
		return errno == ENOENT ? stream_lost(trace, index, "deleted or moved") :
					 write_failed(trace, stream_name(trace, index).text);
	if (fstat(stream->fd, &ours) || ours.st_ino != named.st_ino)
		return stream_lost(trace, index, "replaced");
	if ((u64)ours.st_size == stream->size)
		return 0;
	if (!trace->compressed)
		trim_stream(stream->fd, false);
	return stream_lost(trace, index,
			   (u64)ours.st_size < stream->size ? "truncated" : "added to");
}

/* A truncation just before one of our writes leaves the right size, but zeroes at the start. */
static int check_start(const struct trace *trace, u32 index)
{
	const struct stream *stream = &trace->streams[index];
	u32 magic;

	if (stream->size && (read_at(stream->fd, &magic, sizeof(magic), 0) || !magic))
		return stream_lost(trace, index, "truncated");
	return 0;
}

int trace_check(struct trace *trace, const char *metadata)
{
	struct stat file;

	for (u32 i = 0; i <= trace->nr_cpus; i++)
		if (trace->streams[i].fd >= 0 && (check_stream(trace, i) || check_start(trace, i)))
			return -1;
	if (!fstatat(trace->dir->fd, NAME_METADATA, &file, AT_SYMLINK_NOFOLLOW) &&
	    (u64)file.st_size == trace->metadata_bytes)
		return 0;
	if (!trace_update_metadata(trace, metadata))
		return 0;
	return errno == ENOENT ? fail("%s was deleted while in use", trace->dir->path) : -1;
}

static int save_from_kernel(int device, u32 cpu, const struct stream *stream)
{
	const struct ltt_save request = { cpu, stream->fd, stream->size, stream->lost_earlier };
	int result;

	do
		result = ioctl(device, LTT_IOC_SAVE, &request);
	while (result && errno == EINTR);
	return result;
}

static int write_checksum(struct trace *trace, const struct checksum *checksum)
{
	if (trace->checksums < 0)
		trace->checksums = dir_claim_file(trace->dir, NAME_CHECKSUMS);
	if (trace->checksums < 0)
		return -1;
	if (write_at(trace->checksums, checksum, sizeof(*checksum),
		     trace->packets * sizeof(*checksum)))
		return write_failed(trace, NAME_CHECKSUMS);
	trace->packets++;
	return 0;
}

/* It goes first, so that a reader, or a killed writer, never leaves a packet without one. */
static int add_checksum(struct trace *trace, const struct ltt_packet *header, const void *events,
			size_t size)
{
	const struct checksum checksum = checksum_make(header, events, size);
	int error;

	pthread_mutex_lock(&shared_lock);
	error = write_checksum(trace, &checksum);
	pthread_mutex_unlock(&shared_lock);
	return error;
}

/* Returns the number of bytes that the file gained, or -1. @header is in the file's byte order. */
static int64_t write_packet(struct trace *trace, u32 index, const struct ltt_packet *header,
			    const void *events, size_t size, int device)
{
	struct stream *stream = &trace->streams[index];
	int error;

	if (trace->compressed)
		return compress_packet(&stream->frames, stream->fd, stream->size, header, events,
				       trace->shapes);
	/* Unless the kernel has the packet, its events follow its header in memory. */
	error = device >= 0 ? save_from_kernel(device, index, stream) :
		write_at(stream->fd, header, sizeof(*header) + size, stream->size);
	return error ? -1 : (int64_t)(sizeof(*header) + size);
}

static int append(struct trace *trace, u32 index, struct ltt_packet *packet, const void *events,
		  int device)
{
	struct stream *stream = &trace->streams[index];
	const struct ltt_packet header = *packet;
	const size_t size = packet_bytes(&header) - sizeof(header);
	int64_t written;

	if (trace->swapped)
		packet_swap(packet);
	if (add_checksum(trace, packet, events, size))
		return -1;
	written = write_packet(trace, index, packet, events, size, device);
	*packet = header;
	if (written < 0) {
		write_failed(trace, stream_name(trace, index).text);
		/* One torn packet would make babeltrace2 refuse every stream. */
		if (ftruncate(stream->fd, stream->size))
			set_error("%s; 'lttreport repair' can save the rest", last_error());
		return -1;
	}
	stream->size += written;
	stream->plain_size += packet_bytes(packet);
	pthread_mutex_lock(&shared_lock);
	*(index < trace->nr_cpus ? &trace->bytes : &trace->state_bytes) += written;
	trace->events += packet->event_count;
	pthread_mutex_unlock(&shared_lock);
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
	packet_set_bytes(&packet, sizeof(packet));
	return packet;
}

int trace_save(struct trace *trace, struct ltt_packet *packet, const void *events, int device)
{
	u32 cpu = packet->stream_instance_id;
	struct stream *stream = &trace->streams[cpu];
	u64 gap_begin = stream->last.timestamp_end ?: packet->timestamp_begin;

	if (stream->fd < 0) {
		stream->fd = dir_claim_file(trace->dir, stream_name(trace, cpu).text);
		if (stream->fd < 0)
			return -1;
	} else if (check_stream(trace, cpu)) {
		return -1;
	}
	stream->last = *packet;
	packet->events_discarded -= stream->lost_earlier;

	/* babeltrace2 gives a number only for a rise between two packets. */
	if (!stream->size && packet->events_discarded) {
		struct ltt_packet first;

		first = empty_packet(packet, packet->packet_seq_num - 1, gap_begin, 0);
		if (append(trace, cpu, &first, &first + 1, -1))
			return -1;
	}
	return append(trace, cpu, packet, events, device);
}

int trace_write(struct trace *trace, struct ltt_packet *packet)
{
	return trace_save(trace, packet, packet + 1, -1);
}

u64 trace_overhead(const struct trace *trace)
{
	u64 bytes = trace->metadata_bytes + trace->packets * sizeof(struct checksum);

	if (trace->compressed)
		bytes += (trace->nr_cpus + 1ULL) * SEEK_TABLE_BYTES +
			 trace->packets * SEEK_ENTRY_BYTES;
	return bytes;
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

/* The kernel writes a plain stream's file itself. One that is to be compressed waits in memory. */
int trace_begin_state(struct trace *trace)
{
	struct stream *state = &trace->streams[trace->nr_cpus];

	state->fd = dir_claim_file(trace->dir, stream_name(trace, trace->nr_cpus).text);
	if (state->fd < 0)
		return -1;
	trace->dump = trace->compressed ? memfd_create(NAME_STATE, MFD_CLOEXEC) :
					  fcntl(state->fd, F_DUPFD_CLOEXEC, 0);
	return trace->dump < 0 ? fail("cannot start the state dump: %m") : trace->dump;
}

/* Returns the packet of the dump at @offset, for free(); or NULL. */
static struct ltt_packet *read_dumped(const struct trace *trace, u64 offset)
{
	struct ltt_packet header, *packet;

	if (read_at(trace->dump, &header, sizeof(header), offset))
		return NULL;
	/* The file belongs to the trace's owner, who may not be root. */
	if (!packet_is_sound(&header) || packet_bytes(&header) > LTT_SUBBUF_SIZE_MAX) {
		errno = EBADMSG;
		return NULL;
	}
	packet = malloc(packet_bytes(&header));
	if (!packet)
		return NULL;
	*packet = header;
	if (!read_at(trace->dump, packet + 1, packet_bytes(&header) - sizeof(header),
		     offset + sizeof(header)))
		return packet;
	free(packet);
	return NULL;
}

static int take_dump(struct trace *trace, u64 size)
{
	struct stream *state = &trace->streams[trace->nr_cpus];
	int error = 0;

	while (!error && state->plain_size < size) {
		struct ltt_packet *packet = read_dumped(trace, state->plain_size);

		if (!packet)
			return write_failed(trace, NAME_STATE);
		if (trace->compressed) {
			error = append(trace, trace->nr_cpus, packet, packet + 1, -1);
		} else {
			error = add_checksum(trace, packet, packet + 1,
					     packet_bytes(packet) - sizeof(*packet));
			state->plain_size += packet_bytes(packet);
			state->size = state->plain_size;
			trace->state_bytes = state->size;
			trace->events += packet->event_count;
		}
		free(packet);
	}
	return error;
}

int trace_end_state(struct trace *trace, int result)
{
	off_t size = trim_stream(trace->dump, false);
	int error;

	if (result < 0)
		errno = -result;
	error = result < 0 || size < 0 ? write_failed(trace, NAME_STATE) : take_dump(trace, size);
	close_fd(&trace->dump);
	if (!error && !size) {
		close_fd(&trace->streams[trace->nr_cpus].fd);
		unlinkat(trace->dir->fd, stream_name(trace, trace->nr_cpus).text, 0);
	}
	return error;
}

int trace_sync(struct trace *trace)
{
	if (trace_sync_metadata(trace->dir))
		return write_failed(trace, NAME_METADATA);
	if (trace->checksums >= 0 && fdatasync(trace->checksums) && errno != EINVAL)
		return write_failed(trace, NAME_CHECKSUMS);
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
	fprintf(out, "%s\tchecksums = %" PRIu64 ";\n\tcomplete = 1;\n\tstreams = \"", env,
		trace->packets);
	for (u32 i = 0; i <= trace->nr_cpus; i++) {
		if (!trace->streams[i].size)
			continue;
		fprintf(out, "%s%s=%" PRIu64, separator, name_with(trace, i, "").text,
			trace->streams[i].plain_size);
		separator = " ";
	}
	fputs("\";\n" METADATA_END, out);
	return fclose(out) ? NULL : text;
}

/* A network file system may report a failed write only when the file is closed. */
static int close_file(const struct trace *trace, int *fd, const char *name)
{
	int error = *fd >= 0 && close(*fd);

	*fd = -1;
	return error ? write_failed(trace, name) : 0;
}

static int end_stream(struct trace *trace, u32 index)
{
	struct stream *stream = &trace->streams[index];
	int64_t written = 0;

	if (trace->compressed && stream->fd >= 0)
		written = compress_end(&stream->frames, stream->fd, stream->size);
	if (written < 0)
		return write_failed(trace, stream_name(trace, index).text);
	return close_file(trace, &stream->fd, stream_name(trace, index).text);
}

static int write_end(struct trace *trace, const char *metadata, const char *env)
{
	size_t length = strlen(metadata), tail = strlen(METADATA_END);
	char *text;
	int error;

	if (length < tail || strcmp(metadata + length - tail, METADATA_END))
		return fail("the metadata of %s does not end with its env block", trace->dir->path);
	if (trace_check(trace, metadata))
		return -1;

	for (u32 i = 0; i <= trace->nr_cpus; i++)
		if (end_stream(trace, i))
			return -1;
	if (close_file(trace, &trace->checksums, NAME_CHECKSUMS))
		return -1;

	text = complete_metadata(trace, metadata, env);
	if (!text)
		return fail("out of memory");
	error = write_new_metadata(trace, text);
	free(text);
	return error;
}

int trace_close(struct trace *trace, const char *metadata, const char *env)
{
	if (write_end(trace, metadata, env))
		return -1;
	trace->dir = NULL;
	return 0;
}

int trace_end(struct trace *trace, const char *metadata, const char *env)
{
	if (write_end(trace, metadata, env))
		return -1;
	if (trace_commit_metadata(trace->dir))
		return write_failed(trace, NAME_METADATA);
	trace->dir = NULL;
	return 0;
}

void trace_drop_streams(struct trace *trace)
{
	for (u32 i = 0; i <= trace->nr_cpus; i++) {
		struct stream *stream = &trace->streams[i];

		if (stream->fd >= 0 || stream->size)
			unlinkat(trace->dir->fd, stream_name(trace, i).text, 0);
		close_fd(&stream->fd);
		free(stream->frames.words);
		*stream = (struct stream){ .fd = -1 };
	}
	if (trace->checksums >= 0 || trace->packets)
		unlinkat(trace->dir->fd, NAME_CHECKSUMS, 0);
	close_fd(&trace->checksums);
	trace_next_chunk(trace);
}

void trace_next_chunk(struct trace *trace)
{
	trace->events = 0;
	trace->bytes = 0;
	trace->state_bytes = 0;
	trace->packets = 0;
	for (u32 i = 0; i <= trace->nr_cpus; i++) {
		trace->streams[i].size = 0;
		trace->streams[i].plain_size = 0;
		trace->streams[i].frames.count = 0;
		trace->streams[i].lost_earlier = trace->streams[i].last.events_discarded;
	}
}
