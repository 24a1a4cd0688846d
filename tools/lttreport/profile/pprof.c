// SPDX-License-Identifier: GPL-2.0
/* lttreport export --format pprof. The numbers of the fields are those of pprof's profile.proto. */
#include "commands.h"
#include "disk.h"
#include "output/text.h"
#include "profile.h"

enum { PROFILE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION, PROFILE_FUNCTION };
enum { PROFILE_STRING = 6, PROFILE_TIME = 9, PROFILE_DURATION, PROFILE_COMMENT = 13 };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_LINE = 4, FUNCTION_FILE = 4 };

struct writer {
	GString *out;
	GHashTable *strings, *mappings, *locations;	/* each gives an id */
};

static void put_varint(GString *out, u64 value)
{
	for (; value >= 0x80; value >>= 7)
		g_string_append_c(out, (char)(value | 0x80));
	g_string_append_c(out, (char)value);
}

static void put_field(GString *out, unsigned int field, u64 value)
{
	put_varint(out, field << 3);
	put_varint(out, value);
}

/* This frees @message. */
static void put_message(GString *out, unsigned int field, GString *message)
{
	put_varint(out, field << 3 | 2);
	put_varint(out, message->len);
	text_add_len(out, message->str, message->len);
	g_string_free(message, true);
}

/* Fields 1 and 2: an id and a name or a mapping, a function and a line, or two texts. */
static GString *pair(u64 first, u64 second)
{
	GString *message = g_string_new(NULL);

	put_field(message, 1, first);
	put_field(message, 2, second);
	return message;
}

/* Sets *@id to that of @key, counting from 1. Returns whether it is new. */
static bool find_id(GHashTable *ids, const void *key, u64 *id)
{
	*id = GPOINTER_TO_UINT(g_hash_table_lookup(ids, key));
	if (*id)
		return false;
	*id = g_hash_table_size(ids) + 1;
	return g_hash_table_insert(ids, (void *)key, GUINT_TO_POINTER(*id));
}

/* pprof prints these to a terminal as they are, so they are escaped here. */
static u64 string_id(struct writer *writer, const char *raw)
{
	GString *text;
	u64 id;

	if (find_id(writer->strings, g_intern_string(raw), &id)) {
		text = g_string_new(NULL);
		text_escape(text, raw);
		put_message(writer->out, PROFILE_STRING, text);
	}
	return id - 1;
}

static u64 mapping_id(struct writer *writer, const char *object)
{
	GString *mapping;
	u64 id;

	if (find_id(writer->mappings, g_intern_string(object), &id)) {
		mapping = g_string_new(NULL);
		put_field(mapping, MAPPING_ID, id);
		put_field(mapping, MAPPING_FILE, string_id(writer, object));
		/* So that pprof does not look for names in a file that we have not checked. */
		put_field(mapping, MAPPING_HAS_FUNCTIONS, true);
		put_message(writer->out, PROFILE_MAPPING, mapping);
	}
	return id;
}

/* Each location gets a function with the same id. pprof joins those that have one name. */
static u64 location_id(struct writer *writer, const struct site *site)
{
	const char *file = NULL;
	GString *message;
	int line = 0;
	u64 id;

	if (!find_id(writer->locations, site, &id))
		return id;
	if (site->binary)
		file = binary_source(site->binary, site->address, &line);
	message = pair(id, string_id(writer, site_label(site)));
	put_field(message, FUNCTION_FILE, string_id(writer, file ?: ""));
	put_message(writer->out, PROFILE_FUNCTION, message);

	message = pair(id, mapping_id(writer, site->object ?: "[unknown]"));
	put_message(message, LOCATION_LINE, pair(id, line));
	put_message(writer->out, PROFILE_LOCATION, message);
	return id;
}

static GString *text_pair(struct writer *writer, const char *first, const char *second)
{
	const u64 id = string_id(writer, first);

	return pair(id, string_id(writer, second));
}

static void put_sample(struct writer *writer, const struct stack *stack)
{
	GString *sample = g_string_new(NULL);

	for (size_t i = 0; i < stack->depth; i++)
		put_field(sample, SAMPLE_LOCATION, location_id(writer, stack->frames[i]));
	put_field(sample, SAMPLE_VALUE, stack->count);
	put_field(sample, SAMPLE_VALUE, stack->time);
	put_message(sample, SAMPLE_LABEL, text_pair(writer, "thread", stack->comm));
	if (stack->host->fleet->several)
		put_message(sample, SAMPLE_LABEL,
			    text_pair(writer, "host", stack->host->trace->host));
	put_message(writer->out, PROFILE_SAMPLE, sample);
}

void pprof_main(const struct options *options)
{
	const struct profile *profile = profile_read(options);
	const struct fleet *fleet = profile->fleet;
	g_autoptr(GHashTable) strings = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) mappings = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) locations = g_hash_table_new(NULL, NULL);
	g_autoptr(GString) out = g_string_new(NULL);
	struct writer writer = { out, strings, mappings, locations };

	if (!strcmp(options->output, "-") && isatty(STDOUT_FILENO))
		die("a pprof file is not text; give -o a file, or send it to a pipe");
	fleet_warn(fleet, 0);
	string_id(&writer, "");
	put_message(out, PROFILE_TYPE, text_pair(&writer, "samples", "count"));
	put_message(out, PROFILE_TYPE,
		    text_pair(&writer, profile->off_cpu ? "off_cpu" : "cpu", "nanoseconds"));
	put_field(out, PROFILE_TIME, fleet->extent.epoch + fleet->from);
	put_field(out, PROFILE_DURATION, fleet->to - fleet->from);
	for (unsigned int i = 0; i < fleet->notes->len; i++)
		put_field(out, PROFILE_COMMENT, string_id(&writer, fleet->notes->pdata[i]));
	for (unsigned int i = 0; i < profile->stacks->len; i++)
		put_sample(&writer, profile->stacks->pdata[i]);
	file_write(options->output, out->str, out->len);
}
