// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "copy.h"
#include "disk.h"

struct trace *copy_source(const GPtrArray *traces, const char *command)
{
	struct trace *trace = traces->pdata[0];

	if (traces->len > 1)
		die("'%s' takes one trace, and %s is a second", command,
		    ((struct trace *)traces->pdata[1])->path);
	if (((struct chunk *)trace->chunks->pdata[0])->lttng)
		die("%s is a trace of LTTng's, and '%s' takes only ltt's", trace->path, command);
	return trace;
}

void copy_begin(struct copy *copy, const struct trace *trace, const struct chunk *chunk,
		const char *output)
{
	g_autofree char *real = g_canonicalize_filename(chunk->path, NULL);
	g_autofree char *name = trace->chunks->len > 1 ? g_path_get_basename(real) : NULL;

	*copy = (struct copy){
		.chunk = chunk,
		.directory = g_build_filename(output, name, NULL),
		.checksums = g_string_new(NULL),
		.sizes = g_string_new(NULL),
	};
	directory_create(copy->directory);
}

GString *copy_read_metadata(const struct copy *copy)
{
	g_autofree char *path = g_build_filename(copy->chunk->path, NAME_METADATA, NULL);
	g_autofree char *text = NULL;
	size_t size;

	if (!g_file_get_contents(path, &text, &size, NULL))
		die("cannot read %s: %s", path, strerror(errno));
	return g_string_new_len(text, size);
}

void copy_begin_stream(struct copy *copy, u32 id)
{
	copy->name = id == LTT_STREAM_STATEDUMP ? g_strdup(NAME_STATE) :
		     g_strdup_printf(PREFIX_CPU "%u", id);
	copy->path = g_build_filename(copy->directory, copy->name, NULL);
	copy->size = 0;
}

void copy_packet(struct copy *copy, const struct packet *model, struct ltt_packet header,
		 const u8 *first, const u8 *end)
{
	const size_t size = end - first;
	struct checksum checksum;

	packet_set_bytes(&header, sizeof(header) + size);
	if (model->raw.magic != LTT_PACKET_MAGIC)
		packet_swap(&header);
	copy->file = copy->file ?: file_create(copy->path);
	fwrite(&header, sizeof(header), 1, copy->file);
	fwrite(first, 1, size, copy->file);
	copy->size += sizeof(header) + size;

	/* A checksum must not vouch for what nothing has checked. */
	if (!model->has_checksum)
		return;
	checksum = checksum_make(&header, first, size);
	g_string_append_len(copy->checksums, (const char *)&checksum, sizeof(checksum));
}

void copy_end_stream(struct copy *copy)
{
	if (copy->file) {
		file_close(g_steal_pointer(&copy->file), copy->path);
		g_string_append_printf(copy->sizes, "%s%s=%llu", copy->sizes->len ? " " : "",
				       copy->name, copy->size);
	}
	g_clear_pointer(&copy->name, g_free);
	g_clear_pointer(&copy->path, g_free);
}

static void write_file(const struct copy *copy, const char *name, const char *data, size_t size)
{
	g_autofree char *path = g_build_filename(copy->directory, name, NULL);

	file_write(path, data, size);
}

void copy_end(struct copy *copy, const char *metadata)
{
	if (copy->checksums->len)
		write_file(copy, NAME_CHECKSUMS, copy->checksums->str, copy->checksums->len);
	write_file(copy, NAME_METADATA, metadata, strlen(metadata));
	g_string_free(copy->checksums, true);
	g_string_free(copy->sizes, true);
	g_free(copy->directory);
}
