// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "recover/crash.h"
#include "recover/vmcore.h"
#include "registry.h"
#include "summary.h"
#include "text.h"
#include "trace.h"

static int emit(void *trace, struct ltt_packet *packet)
{
	return trace_write(trace, packet);
}

static int write_trace(const struct crash *crash, const struct crash_session *session,
		       const char *metadata, const struct dir *dir)
{
	struct crash_counts counts = { };
	struct written written = { };
	struct trace trace;
	char env[128];
	u64 lost = 0;
	int error;

	error = trace_init(&trace, session->nr_cpus, false) || trace_begin(&trace, dir, metadata);
	trace.swapped = crash->swapped;
	for (u32 i = 0; !error && i < session->nr_buffers; i++) {
		const struct crash_object *buffer = &session->buffers[i];

		error = crash_read_buffer(crash, buffer, emit, &trace, &counts);
		lost += trace.streams[buffer->index->object].last.events_discarded;
	}
	snprintf(env, sizeof(env), "\toverwritten = %" PRIu64 ";\n\trecovered = 1;\n",
		 counts.overwritten);

	/* With packets missing, the trace must not claim to be complete. */
	if (!error && counts.damaged)
		warn("%" PRIu64 " packets are damaged or cut off; %s is incomplete",
		     counts.damaged, dir->path);
	else if (!error && (crash->memory->truncated || crash->unreadable))
		warn("a whole CPU's buffer may be missing; %s is marked incomplete", dir->path);
	else if (!error)
		error = trace_sync(&trace) || trace_end(&trace, metadata, env);
	trace_free(&trace);
	if (error)
		return -1;

	copy_string(written.path, dir->path, sizeof(written.path));
	written.events = trace.events;
	written.bytes = trace.bytes;
	written.overwritten = counts.overwritten;
	summary_written(stdout, &written, lost);
	return 0;
}

/* Name it after the session, if that name is harmless and not yet taken. */
static int create_subdirectory(struct dir *child, const struct dir *parent, const char *metadata,
			       size_t number)
{
	const char *entry = strstr(metadata, "trace_name = \"");
	char name[LTT_NAME_SIZE];

	if (entry && sscanf(entry, "trace_name = \"%63[^\"]", name) == 1 &&
	    !registry_check_name(name) && !dir_create_child(child, parent, name))
		return 0;
	snprintf(name, sizeof(name), "session-%zu", number);
	return dir_create_child(child, parent, name);
}

static int recover_session(const struct crash *crash, size_t index, const struct dir *dir)
{
	const struct crash_session *session = &crash->sessions[index];
	char *metadata = crash_metadata(crash, session);
	struct dir child = { .fd = -1 };
	int error = 0;

	if (!metadata)
		return -1;
	if (crash->nr_sessions > 1) {
		error = create_subdirectory(&child, dir, metadata, index + 1);
		dir = &child;
	}
	error = error ?: write_trace(crash, session, metadata, dir);
	dir_abandon(&child);
	free(metadata);
	return error;
}

static int run_recover(int argc, char **argv)
{
	const char *output = output_option(argc, argv);
	const char *path = optional_operand(argc, argv);
	int status = EXIT_SUCCESS;
	struct memory memory;
	struct crash crash;
	struct dir dir;

	if (!path)
		usage_error("name the memory dump to read");
	if (vmcore_open(&memory, path) || crash_scan(&crash, &memory))
		die("%s: %s", path, last_error());
	if (memory.truncated)
		warn("%s is cut short", path);
	if (crash.unreadable)
		warn("%s: %s of memory is unreadable: %s", path, size_text(crash.unreadable).text,
		     crash.read_error);
	if (!crash.nr_sessions && (memory.truncated || crash.unreadable))
		die("no flight recorder was found in the rest of %s", path);
	if (!crash.nr_sessions)
		die("%s holds no flight recorder; only a session with --flight can be recovered",
		    path);

	die_on_error(output ? dir_create(&dir, output) : dir_create_default(&dir, "recovered"));
	for (size_t i = 0; i < crash.nr_sessions; i++) {
		if (recover_session(&crash, i, &dir)) {
			warn("%s: %s", path, last_error());
			status = EXIT_FAILURE;
		}
	}
	dir_abandon(&dir);
	crash_free(&crash);
	memory_close(&memory);
	return status;
}

const struct command cmd_recover = {
	.name = "recover",
	.arguments = "VMCORE [-o DIR]",
	.summary = "Make traces of the flight recorders in a kernel's memory dump",
	.help = "  -o, --output DIR         default: ./ltt-recovered-DATE-TIME\n",
	.run = run_recover,
};
