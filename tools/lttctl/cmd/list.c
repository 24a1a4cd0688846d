// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "catalog.h"
#include "command.h"
#include "text.h"

struct format {
	const char *head, *separator;
	const char *patched_tail, *stock_tail;
	void (*print)(struct ltt_event_info *event);
};

/* Take "name:type" off the kernel's list. Returns the name, or NULL at the end. */
static const char *next_field(char **fields, const char **type)
{
	char *field, *name;

	do {
		field = strsep(fields, " ");
	} while (field && !*field);
	name = strsep(&field, ":");
	*type = field ?: "";
	return name;
}

/* Appends to the current line what is unusual about the event, if anything. */
static void print_remark(const struct ltt_event_info *event, const char *space)
{
	if (event_why_unavailable(event))
		printf("%s(unavailable: %s)", space, event_why_unavailable(event));
	else if (!(event->flags & LTT_EVENT_DEFAULT))
		printf("%s(not in the default set)", space);
}

static void print_plain(struct ltt_event_info *event)
{
	fputs(event->name, stdout);
	print_remark(event, "  ");
	printf("\n    %s\n", event->description);
	if (event->fields[0])
		printf("    %s\n", event->fields);
}

static void print_json(struct ltt_event_info *event)
{
	const char *name, *type, *separator = "";
	char *fields = event->fields;

	fputs("  {\"name\": ", stdout);
	print_json_string(stdout, event->name);
	printf(", \"default\": %s, \"unavailable\": %s, \"description\": ",
	       event->flags & LTT_EVENT_DEFAULT ? "true" : "false",
	       event->flags & LTT_EVENT_NEEDS_PATCHES ? "\"needs_patches\"" :
	       event->flags & LTT_EVENT_NO_HOOK ? "\"no_hook\"" : "null");
	print_json_string(stdout, event->description);
	fputs(", \"fields\": [", stdout);
	while ((name = next_field(&fields, &type))) {
		printf("%s{\"name\": ", separator);
		print_json_string(stdout, name);
		fputs(", \"type\": ", stdout);
		print_json_string(stdout, type);
		putchar('}');
		separator = ", ";
	}
	fputs("]}", stdout);
}

static void print_markdown(struct ltt_event_info *event)
{
	const char *name, *type, *separator = "";
	char *fields = event->fields;

	printf("| `%s` | ", event->name);
	for (const char *c = event->description; *c; c++)
		printf("%s%c", strchr("|*<", *c) ? "\\" : "", *c);
	print_remark(event, " ");
	fputs(" | ", stdout);
	while ((name = next_field(&fields, &type))) {
		printf("%s`%s` %s", separator, name, type);
		separator = ", ";
	}
	puts(" |");
}

enum { PLAIN, JSON, MARKDOWN };

static const struct format formats[] = {
	[PLAIN] = {
		"", "",
		"\n(This kernel has ltt's patches.)\n",
		"\n(This is a stock kernel, without ltt's patches.)\n",
		print_plain,
	},
	[JSON] = {
		"{\"events\": [\n", ",\n",
		"\n], \"source\": \"patched\"}\n",
		"\n], \"source\": \"stock\"}\n",
		print_json,
	},
	[MARKDOWN] = { "| event | meaning | fields |\n|---|---|---|\n", "", "", "",
		       print_markdown },
};

static int run_list(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, JSON },
		{ "markdown", no_argument, NULL, MARKDOWN },
		{ }
	};
	const struct format *format = &formats[PLAIN];
	struct ltt_event_set chosen = { };
	const char *separator = "";
	struct catalog catalog;
	int option;

	while ((option = next_option(argc, argv, ":", options)) != -1)
		format = &formats[option];
	catalog_open(&catalog);
	for (int i = optind; i < argc; i++)
		catalog_select_events(&catalog, argv[i], false, &chosen);

	fputs(format->head, stdout);
	for (u32 i = 0; i < catalog.device.info.nr_events; i++) {
		if (optind < argc && !event_set_has(&chosen, i))
			continue;
		fputs(separator, stdout);
		format->print(&catalog.events[i]);
		separator = format->separator;
	}
	fputs(catalog.device.info.flags & LTT_INFO_STOCK ? format->stock_tail : format->patched_tail,
	      stdout);
	catalog_close(&catalog);
	return EXIT_SUCCESS;
}

const struct command cmd_list = {
	.name = "list",
	.arguments = "[--json | --markdown] [GLOB,...]",
	.summary = "Show the kernel's events and their fields",
	.run = run_list,
};
