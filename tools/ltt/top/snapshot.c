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
#include "lib/owner.h"
#include "snapshot.h"

#define OPEN_DIRECTORY	(O_RDONLY | O_DIRECTORY | O_CLOEXEC)

struct snapshot {
	char *path;
	int directory;		/* under sudo, the user could change what the path leads to */
	struct owner owner;
	int error;		/* the first errno */
	GString *bytes;		/* of the file that is being made */
	GString *checksums, *sizes;
	u64 begin, end;
};

static void write_file(struct snapshot *snapshot, const char *name, const char *data, size_t size)
{
	const int fd = snapshot->error ? -1 :
		       openat(snapshot->directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
			      0600);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "w");

	if (!file || owner_give(&snapshot->owner, fd) || fwrite(data, 1, size, file) != size ||
	    fflush(file))
		snapshot->error = snapshot->error ?: errno;
	if (file)
		fclose(file);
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

/* Makes a directory that is the user's, and opens it. Returns -1 with errno if that fails. */
static int make_directory(const struct snapshot *snapshot, const char *path)
{
	const int fd = mkdir(path, 0700) ? -1 : open(path, OPEN_DIRECTORY | O_NOFOLLOW);
	int error;

	if (fd < 0 || !owner_give(&snapshot->owner, fd))
		return fd;
	error = errno;
	close(fd);
	errno = error;
	return -1;
}

static void begin_snapshot(struct snapshot *snapshot, const char *parent)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_local();
	g_autofree char *name = g_date_time_format(now, "ltt-top-%Y%m%d-%H%M%S");
	const int made = make_directory(snapshot, parent);
	int number = 1;

	if (made >= 0)
		close(made);
	do {
		g_free(snapshot->path);
		snapshot->path = number == 1 ? g_build_filename(parent, name, NULL) :
				 g_strdup_printf("%s/%s-%d", parent, name, number);
		snapshot->directory = make_directory(snapshot, snapshot->path);
		number++;
	} while (snapshot->directory < 0 && errno == EEXIST);
	snapshot->error = snapshot->directory < 0 ? errno : 0;
}

static void write_trace(struct snapshot *snapshot, const struct trace *trace)
{
	const u64 dump_time = g_get_monotonic_time() * NSEC_PER_USEC;
	const unsigned int dump = tap_queues(trace->tap) - 1;

	snapshot->bytes = g_string_new(NULL);
	snapshot->checksums = g_string_new(NULL);
	snapshot->sizes = g_string_new(NULL);
	tap_dump(trace->tap);
	tap_catch_up(trace->tap);
	for (unsigned int queue = 0; queue <= dump; queue++)
		write_stream(snapshot, trace->tap, queue, queue == dump ? dump_time : 0);
	write_file(snapshot, NAME_CHECKSUMS, snapshot->checksums->str, snapshot->checksums->len);
	write_metadata(snapshot, trace);
	g_string_free(snapshot->bytes, true);
	g_string_free(snapshot->checksums, true);
	g_string_free(snapshot->sizes, true);
}

char *snapshot_save(const struct trace *trace, const char *parent)
{
	struct snapshot snapshot = { .owner = owner_of_sudo(), .begin = G_MAXUINT64 };
	char *message;

	begin_snapshot(&snapshot, parent);
	if (!snapshot.error) {
		write_trace(&snapshot, trace);
		close(snapshot.directory);
	}
	if (snapshot.error)
		message = g_strdup_printf("Cannot save in %s: %s", parent,
					  strerror(snapshot.error));
	else
		message = g_strdup_printf("Saved the last %.1f s as %s",
					  (double)(snapshot.end - snapshot.begin) / NSEC_PER_SEC,
					  snapshot.path);
	g_free(snapshot.path);
	return message;
}
