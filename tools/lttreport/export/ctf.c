// SPDX-License-Identifier: GPL-2.0
/* A CTF writer: a file for each CPU, little-endian, with no padding. */
#include "ctf.h"
#include "disk.h"
#include "output/text.h"

#define PACKET_MAGIC	0xc1fc1fc1
#define PACKET_SIZE	(256 << 10)
#define HEADER_SIZE	52

static const char layout[] =
	"/* CTF 1.8 */\n\n"
	"typealias integer { size = 32; align = 8; signed = false; } := uint32_t;\n"
	"typealias integer { size = 64; align = 8; signed = false; } := uint64_t;\n"
	"typealias integer { size = 32; align = 8; signed = true; } := int32_t;\n"
	"typealias integer { size = 64; align = 8; signed = true; } := int64_t;\n\n"
	"trace {\n\tmajor = 1;\n\tminor = 8;\n\tbyte_order = le;\n"
	"\tpacket.header := struct {\n\t\tuint32_t magic;\n\t\tuint32_t stream_id;\n\t};\n};\n\n";

static const char stream_layout[] =
	"typealias integer { size = 64; align = 8; signed = false; map = clock.monotonic.value; } := uint64_clock_t;\n\n"
	"stream {\n\tid = 0;\n"
	"\tevent.header := struct {\n\t\tuint32_t id;\n\t\tuint64_clock_t timestamp;\n\t};\n"
	"\tpacket.context := struct {\n"
	"\t\tuint64_clock_t timestamp_begin;\n\t\tuint64_clock_t timestamp_end;\n"
	"\t\tuint64_t content_size;\n\t\tuint64_t packet_size;\n"
	"\t\tuint64_t events_discarded;\n\t\tuint32_t cpu_id;\n\t};\n};\n\n";

struct stream {
	char *path;
	FILE *file;
	unsigned int cpu;
	GString *events;	/* of the open packet */
	u64 begin, last;
	u64 lost;
};

struct ctf {
	char *directory;
	u64 begin;
	GPtrArray *streams;	/* by CPU */
	GString *env, *classes;
	GPtrArray *types;	/* by id: a letter for each field */

	struct stream *stream;	/* of the event being written */
	const char *type;	/* of its next field */
};

struct ctf *ctf_create(const char *directory, u64 begin)
{
	struct ctf *ctf = g_new0(struct ctf, 1);

	directory_create(directory);
	ctf->directory = g_strdup(directory);
	ctf->begin = begin;
	ctf->streams = g_ptr_array_new();
	ctf->env = g_string_new(NULL);
	ctf->classes = g_string_new(NULL);
	ctf->types = g_ptr_array_new_with_free_func(g_free);
	return ctf;
}

/* Readers differ in the escapes that they know, so a literal gets none. */
static void append_literal(GString *out, const char *raw)
{
	g_string_append_c(out, '"');
	for (; *raw; raw++)
		g_string_append_c(out, g_ascii_isprint(*raw) && !strchr("\"\\", *raw) ? *raw : '?');
	g_string_append_c(out, '"');
}

unsigned int ctf_declare(struct ctf *ctf, const char *name, const char *fields)
{
	char **words = g_strsplit(fields, " ", 0);
	char *types = g_malloc0(g_strv_length(words) + 1);

	append_literal(g_string_append(ctf->classes, "event {\n\tname = "), name);
	g_string_append_printf(ctf->classes,
			       ";\n\tid = %u;\n\tstream_id = 0;\n\tfields := struct {\n",
			       ctf->types->len);
	for (int i = 0; words[i]; i++) {
		types[i] = words[i][0];
		g_string_append_printf(ctf->classes, "\t\t%s _%s;\n",
				       types[i] == 's' ? "string" :
				       types[i] == 'l' ? "int64_t" : "int32_t", words[i] + 2);
	}
	g_string_append(ctf->classes, "\t};\n};\n\n");
	g_strfreev(words);
	g_ptr_array_add(ctf->types, types);
	return ctf->types->len - 1;
}

void ctf_env(struct ctf *ctf, const char *key, const char *value)
{
	g_string_append_printf(ctf->env, "\t%s = ", key);
	append_literal(ctf->env, value);
	g_string_append(ctf->env, ";\n");
}

void ctf_env_int(struct ctf *ctf, const char *key, int value)
{
	g_string_append_printf(ctf->env, "\t%s = %d;\n", key, value);
}

static void append_number(GString *out, u64 value, size_t size)
{
	value = GUINT64_TO_LE(value);
	g_string_append_len(out, (const char *)&value, size);
}

static struct stream *stream_of(struct ctf *ctf, unsigned int cpu)
{
	void **slot = array_slot(ctf->streams, cpu);
	struct stream *stream = *slot;

	if (stream)
		return stream;
	stream = g_new0(struct stream, 1);
	stream->path = g_strdup_printf("%s/channel0_%u", ctf->directory, cpu);
	stream->file = file_create(stream->path);
	stream->cpu = cpu;
	stream->events = g_string_new(NULL);
	stream->begin = ctf->begin;
	stream->last = ctf->begin;
	*slot = stream;
	return stream;
}

static void end_packet(struct stream *stream, u64 time)
{
	u64 bits = (HEADER_SIZE + stream->events->len) * 8;
	GString *header = g_string_new(NULL);

	append_number(header, PACKET_MAGIC, 4);
	append_number(header, 0, 4);
	append_number(header, stream->begin, 8);
	append_number(header, time, 8);
	append_number(header, bits, 8);
	append_number(header, bits, 8);
	append_number(header, stream->lost, 8);
	append_number(header, stream->cpu, 4);
	fwrite(header->str, 1, header->len, stream->file);
	fwrite(stream->events->str, 1, stream->events->len, stream->file);
	g_string_free(header, true);
	g_string_truncate(stream->events, 0);
	stream->begin = time;
	stream->last = time;
}

void ctf_event(struct ctf *ctf, unsigned int cpu, u64 time, unsigned int id)
{
	struct stream *stream = stream_of(ctf, cpu);

	g_assert(!ctf->type || !*ctf->type);
	if (stream->events->len >= PACKET_SIZE)
		end_packet(stream, time);
	stream->last = time;
	append_number(stream->events, id, 4);
	append_number(stream->events, time, 8);
	ctf->stream = stream;
	ctf->type = ctf->types->pdata[id];
}

void ctf_number(struct ctf *ctf, s64 value)
{
	append_number(ctf->stream->events, value, *ctf->type++ == 'l' ? 8 : 4);
}

/* Escaped, since a CTF string is UTF-8 and its readers print it as it is. */
void ctf_string(struct ctf *ctf, const char *raw)
{
	ctf->type++;
	text_escape(ctf->stream->events, raw);
	g_string_append_c(ctf->stream->events, '\0');
}

/* As LTTng has it: a loss is counted by the packet whose time it lies in. */
void ctf_lose(struct ctf *ctf, unsigned int cpu, u64 time, u64 count)
{
	struct stream *stream = stream_of(ctf, cpu);

	end_packet(stream, stream->last);
	stream->lost += count;
	end_packet(stream, time);
}

static void write_metadata(const struct ctf *ctf, s64 epoch)
{
	char *path = g_build_filename(ctf->directory, "metadata", NULL);
	FILE *file = file_create(path);

	fprintf(file, "%senv {\n%s};\n\n", layout, ctf->env->str);
	fprintf(file, "clock {\n\tname = monotonic;\n\tfreq = 1000000000;\n\tabsolute = true;\n\toffset = %lld;\n};\n\n",
		MAX(epoch, 0));
	fputs(stream_layout, file);
	fputs(ctf->classes->str, file);
	file_close(file, path);
	g_free(path);
}

void ctf_close(struct ctf *ctf, u64 end, s64 epoch)
{
	for (unsigned int cpu = 0; cpu < ctf->streams->len; cpu++) {
		struct stream *stream = ctf->streams->pdata[cpu];

		if (!stream)
			continue;
		end_packet(stream, end);
		file_close(stream->file, stream->path);
		g_string_free(stream->events, true);
		g_free(stream->path);
		g_free(stream);
	}
	write_metadata(ctf, epoch);
	g_ptr_array_unref(ctf->streams);
	g_ptr_array_unref(ctf->types);
	g_string_free(ctf->env, true);
	g_string_free(ctf->classes, true);
	g_free(ctf->directory);
	g_free(ctf);
}
