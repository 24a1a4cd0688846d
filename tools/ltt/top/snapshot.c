// SPDX-License-Identifier: GPL-2.0
/* A failure must not end the program, which has the only copy of the packets. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/live/tap.h"
#include "lib/checksum.h"
#include "lib/names.h"
#include "lib/offset.h"
#include "snapshot.h"

struct snapshot {
	char *directory;
	GError *error;		/* the first */
	GString *bytes;		/* of the file that is being made */
	GString *checksums, *sizes;
	u64 begin, end;
};

static void write_file(struct snapshot *snapshot, const char *name, const char *data, size_t size)
{
	g_autofree char *path = g_build_filename(snapshot->directory, name, NULL);

	if (!snapshot->error)
		g_file_set_contents_full(path, data, size, G_FILE_SET_CONTENTS_CONSISTENT, 0600,
					 &snapshot->error);
}

/* Only the packets that end after @from. */
static void write_stream(struct snapshot *snapshot, struct tap *tap, unsigned int queue, u64 from)
{
	const bool is_cpu = queue < tap_queues(tap) - 1;
	g_autofree char *name = is_cpu ? g_strdup_printf(PREFIX_CPU "%u", queue) :
		g_strdup(NAME_STATE);
	g_autoptr(GPtrArray) packets = g_ptr_array_new();
	GString *bytes = text_clear(snapshot->bytes);
	u64 lost_earlier = 0;

	tap_list(tap, queue, packets);
	for (unsigned int i = 0; i < packets->len; i++) {
		const struct tap_packet *packet = packets->pdata[i];
		struct ltt_packet header = packet->header;
		const size_t size = packet_bytes(&header) - sizeof(header);
		struct checksum checksum;

		if (header.timestamp_end < from)
			continue;
		lost_earlier = bytes->len ? lost_earlier : header.events_discarded;
		header.events_discarded -= lost_earlier;
		text_add_len(bytes, (const char *)&header, sizeof(header));
		text_add_len(bytes, (const char *)packet->events, size);
		checksum = checksum_make(&header, packet->events, size);
		text_add_len(snapshot->checksums, (const char *)&checksum, sizeof(checksum));
		snapshot->begin = MIN(snapshot->begin, header.timestamp_begin);
		snapshot->end = MAX(snapshot->end, header.timestamp_end);
	}
	if (!bytes->len)
		return;
	write_file(snapshot, name, bytes->str, bytes->len);
	g_string_append_printf(snapshot->sizes, "%s%s=%zu", snapshot->sizes->len ? " " : "", name,
			       bytes->len);
}

static void write_metadata(struct snapshot *snapshot, const struct trace *trace)
{
	g_autoptr(GString) text = g_string_new(tap_metadata(trace->tap));
	char *dated, *sealed = NULL;

	g_string_replace(text, "\tmode = \"discard\";", "\tmode = \"flight\";", 1);
	g_string_truncate(text, text->len - strlen(METADATA_END));
	g_string_append_printf(text, "\tcomplete = 1;\n\tstreams = \"%s\";\n\tchecksums = %zu;\n",
			       snapshot->sizes->str,
			       snapshot->checksums->len / sizeof(struct checksum));
	dated = strdup(text_add(text, METADATA_END)->str);
	if (dated &&
	    !metadata_set_offset(&dated, trace_time_of_day(trace, snapshot->end) - snapshot->end))
		sealed = metadata_seal(dated);
	free(dated);
	if (!sealed)
		die("out of memory");
	write_file(snapshot, NAME_METADATA, sealed, strlen(sealed));
	free(sealed);
}

/* Sets errno if it fails. */
static char *make_directory(const char *parent)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_local();
	g_autofree char *name = g_date_time_format(now, "ltt-top-%Y%m%d-%H%M%S");
	char *path = g_build_filename(parent, name, NULL);

	g_mkdir_with_parents(parent, 0700);
	for (int number = 2; mkdir(path, 0700); number++) {
		g_free(path);
		if (errno != EEXIST)
			return NULL;
		path = g_strdup_printf("%s/%s-%d", parent, name, number);
	}
	return path;
}

char *snapshot_save(const struct trace *trace, const char *parent)
{
	const u64 dump_time = g_get_monotonic_time() * NSEC_PER_USEC;
	struct snapshot snapshot = { .directory = make_directory(parent), .begin = G_MAXUINT64 };
	const unsigned int dump = tap_queues(trace->tap) - 1;
	char *message;

	if (!snapshot.directory)
		return g_strdup_printf("Cannot save in %s: %s", parent, strerror(errno));
	snapshot.bytes = g_string_new(NULL);
	snapshot.checksums = g_string_new(NULL);
	snapshot.sizes = g_string_new(NULL);
	tap_dump(trace->tap);
	tap_catch_up(trace->tap);
	for (unsigned int queue = 0; queue <= dump; queue++)
		write_stream(&snapshot, trace->tap, queue, queue == dump ? dump_time : 0);
	write_file(&snapshot, NAME_CHECKSUMS, snapshot.checksums->str, snapshot.checksums->len);
	write_metadata(&snapshot, trace);

	if (snapshot.error)
		message = g_strdup_printf("Not saved. %s", snapshot.error->message);
	else
		message = g_strdup_printf("Saved the last %.1f s as %s",
					  (double)(snapshot.end - snapshot.begin) / NSEC_PER_SEC,
					  snapshot.directory);
	g_string_free(snapshot.bytes, true);
	g_string_free(snapshot.checksums, true);
	g_string_free(snapshot.sizes, true);
	g_clear_error(&snapshot.error);
	g_free(snapshot.directory);
	return message;
}
