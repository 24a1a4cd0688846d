// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "boot.h"
#include "client.h"
#include "command.h"
#include "text.h"

static const char *const states[] = {
	[STATE_RECORDING] = "recording",
	[STATE_PAUSED] = "paused",
	[STATE_FAILED] = "failed",
	[STATE_STOPPED] = "stopped",
};

static const char *state_name(const struct status *status)
{
	return status->state < ARRAY_SIZE(states) ? states[status->state] : "unknown";
}

static unsigned int fill_percent(const struct status *status)
{
	return 100 * status->fullest / max_u64((u64)status->subbuf_size * status->nr_subbufs, 1);
}

static void print_line(const char *label, const char *text)
{
	if (!*text)
		return;
	printf("  %-10s", label);
	print_text(stdout, text);
	putchar('\n');
}

static void print_plain(const struct reply *reply, const struct catalog *catalog)
{
	const struct status *status = &reply->status;
	u32 enabled = 0;

	for (u32 i = 0; i < catalog->device.info.nr_events; i++)
		enabled += event_set_has(&status->enabled, i);

	printf("%s: %s%s, %.1f s, daemon %u\n", status->name, state_name(status),
	       status->flight ? " (flight recorder)" : "", (double)status->elapsed / NSEC_PER_SEC,
	       status->pid);
	print_line("error", status->error);
	print_line("warning", reply->error);
	print_line("output", status->written.path);
	print_line("filter", status->filter);
	printf("  enabled   %u of %u kinds of event\n", enabled, catalog->device.info.nr_events);
	printf("  events    %" PRIu64 ", at a rate of %" PRIu64 "/s\n", status->events,
	       status->rate);
	printf("  bytes     %s, and %s on disk\n", size_text(status->bytes).text,
	       size_text(status->written.bytes).text);
	printf("  buffers   %u x %s per CPU, the fullest %u%% full\n", status->nr_subbufs,
	       size_text(status->subbuf_size).text, fill_percent(status));
	printf("  lost      %" PRIu64 "\n", status->lost);
	if (status->chunks)
		printf("  chunks    %u, %u deleted\n", status->chunks, status->chunks_deleted);
	if (status->flight)
		printf("  snapshots %u, %u trigger%s fired\n", status->snapshots, status->triggers,
		       plural(status->triggers));
}

static void json_string(const char *key, const char *text)
{
	printf("\"%s\": ", key);
	if (*text)
		print_json_string(stdout, text);
	else
		fputs("null", stdout);
	fputs(", ", stdout);
}

static void json_number(const char *key, u64 number)
{
	printf("\"%s\": %" PRIu64 ", ", key, number);
}

static void print_json(const struct reply *reply, const struct catalog *catalog)
{
	const struct status *status = &reply->status;
	const char *separator = "";

	fputs("\n  {", stdout);
	json_string("name", status->name);
	json_string("state", state_name(status));
	json_string("mode", status->flight ? "flight" : "discard");
	json_string("output", status->written.path);
	json_string("filter", status->filter);
	json_string("error", status->error);
	json_string("warning", reply->error);
	json_number("pid", status->pid);
	json_number("elapsed_ns", status->elapsed);
	json_number("events", status->events);
	json_number("rate", status->rate);
	json_number("bytes", status->bytes);
	json_number("bytes_written", status->written.bytes);
	json_number("lost", status->lost);
	json_number("lost_nested", status->lost_nested);
	json_number("subbuf_size", status->subbuf_size);
	json_number("subbufs", status->nr_subbufs);
	json_number("fill_percent", fill_percent(status));
	json_number("chunks", status->chunks);
	json_number("chunks_deleted", status->chunks_deleted);
	json_number("snapshots", status->snapshots);
	json_number("triggers", status->triggers);
	fputs("\"enabled\": [", stdout);
	for (u32 i = 0; i < catalog->device.info.nr_events; i++) {
		if (event_set_has(&status->enabled, i)) {
			fputs(separator, stdout);
			print_json_string(stdout, catalog->events[i].name);
			separator = ", ";
		}
	}
	fputs("]}", stdout);
}

static void print_end(const struct ltt_info *info, int shown, bool json)
{
	bool boot = info->flags & LTT_INFO_BOOT_SESSION;

	if (json) {
		fputs(shown ? "\n], " : "], ", stdout);
		json_number("memory_used", info->memory_used);
		json_number("memory_limit", info->memory_limit);
		printf("\"boot_session\": %s}\n", boot ? "true" : "false");
		return;
	}
	if (boot)
		printf("The boot session began %s; 'lttctl collect' saves it.\n",
		       boot_began().text);
	if (info->nr_sessions > (u32)shown + boot)
		printf("The kernel has %u more, held by other users or programs.\n",
		       info->nr_sessions - shown - boot);
	else if (!shown && !boot)
		puts("No session is running.");
}

/* Returns whether there is a status to show. */
static bool ask(const struct device *device, const char *name, struct reply *reply, int *result)
{
	struct request request = { .operation = OP_STATUS };

	if (client_ask(device, name, &request, -1, reply)) {
		/* Reporting a killed daemon is this command doing its job. */
		if (errno != ENOENT && errno != ECONNRESET)
			*result = EXIT_FAILURE;
		if (errno != ENOENT)
			warn("%s", last_error());
		return false;
	}
	if (reply->failed) {
		warn("%s", reply->error);
		*result = EXIT_FAILURE;
	}
	return !reply->failed;
}

static int run_status(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ }
	};
	int count = 1, shown = 0, result = EXIT_SUCCESS;
	struct session_name *names = NULL, chosen;
	struct catalog catalog;
	struct reply reply;
	bool json = false;
	const char *name;

	while (next_option(argc, argv, ":", options) != -1)
		json = true;
	name = optional_operand(argc, argv);
	catalog_open(&catalog);
	if (name)
		chosen = client_choose(name);
	else
		count = registry_list(&names);
	die_on_error(count);

	if (json)
		fputs("{\"sessions\": [", stdout);
	for (int i = 0; i < count; i++) {
		if (!ask(&catalog.device, name ? chosen.text : names[i].text, &reply, &result))
			continue;
		if (shown++)
			putchar(json ? ',' : '\n');
		(json ? print_json : print_plain)(&reply, &catalog);
	}
	if (json || !name)
		print_end(&catalog.device.info, shown, json);
	free(names);
	catalog_close(&catalog);
	return result;
}

const struct command cmd_status = {
	.name = "status",
	.arguments = "[NAME] [--json]",
	.summary = "Show each session's events, rate, bytes, buffer fill and losses",
	.run = run_status,
};
