// SPDX-License-Identifier: GPL-2.0
/* lttreport export --format pprof. The numbers of the fields are those of pprof's profile.proto. */
#include "commands.h"
#include "disk.h"
#include "output/protobuf.h"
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

/* Fields 1 and 2: an id and a name or a mapping, a function and a line, or two texts. */
static GString *pair(u64 first, u64 second)
{
	GString *message = g_string_new(NULL);

	protobuf_number(message, 1, first);
	protobuf_number(message, 2, second);
	return message;
}

/* pprof prints these to a terminal as they are, so they are escaped here. */
static u64 string_id(struct writer *writer, const char *raw)
{
	GString *text;
	u64 id;

	if (protobuf_intern(writer->strings, g_intern_string(raw), &id)) {
		text = g_string_new(NULL);
		text_escape(text, raw);
		protobuf_message(writer->out, PROFILE_STRING, text);
	}
	return id - 1;
}

static u64 mapping_id(struct writer *writer, const char *object)
{
	GString *mapping;
	u64 id;

	if (protobuf_intern(writer->mappings, g_intern_string(object), &id)) {
		mapping = g_string_new(NULL);
		protobuf_number(mapping, MAPPING_ID, id);
		protobuf_number(mapping, MAPPING_FILE, string_id(writer, object));
		/* So that pprof does not look for names in a file that we have not checked. */
		protobuf_number(mapping, MAPPING_HAS_FUNCTIONS, true);
		protobuf_message(writer->out, PROFILE_MAPPING, mapping);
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

	if (!protobuf_intern(writer->locations, site, &id))
		return id;
	if (site->binary)
		file = binary_source(site->binary, site->address, &line);
	message = pair(id, string_id(writer, site_label(site)));
	protobuf_number(message, FUNCTION_FILE, string_id(writer, file ?: ""));
	protobuf_message(writer->out, PROFILE_FUNCTION, message);

	message = pair(id, mapping_id(writer, site->object ?: "[unknown]"));
	protobuf_message(message, LOCATION_LINE, pair(id, line));
	protobuf_message(writer->out, PROFILE_LOCATION, message);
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
		protobuf_number(sample, SAMPLE_LOCATION, location_id(writer, stack->frames[i]));
	protobuf_number(sample, SAMPLE_VALUE, stack->count);
	protobuf_number(sample, SAMPLE_VALUE, stack->time);
	protobuf_message(sample, SAMPLE_LABEL, text_pair(writer, "thread", stack->comm));
	if (stack->host->fleet->several)
		protobuf_message(sample, SAMPLE_LABEL,
				 text_pair(writer, "host", stack->host->trace->host));
	protobuf_message(writer->out, PROFILE_SAMPLE, sample);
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
	protobuf_message(out, PROFILE_TYPE, text_pair(&writer, "samples", "count"));
	protobuf_message(out, PROFILE_TYPE,
			 text_pair(&writer, profile->off_cpu ? "off_cpu" : "cpu", "nanoseconds"));
	protobuf_number(out, PROFILE_TIME, fleet->extent.epoch + fleet->from);
	protobuf_number(out, PROFILE_DURATION, fleet->to - fleet->from);
	for (unsigned int i = 0; i < fleet->notes->len; i++)
		protobuf_number(out, PROFILE_COMMENT, string_id(&writer, fleet->notes->pdata[i]));
	for (unsigned int i = 0; i < profile->stacks->len; i++)
		put_sample(&writer, profile->stacks->pdata[i]);
	file_write(options->output, out->str, out->len);
}
