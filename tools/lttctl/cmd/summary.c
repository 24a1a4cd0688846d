// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "registry.h"
#include "summary.h"
#include "text.h"

/* The events that were lost may have been larger than the rest, and the next burst longer. */
#define ADVICE_MARGIN		2

/* Past this many, advise larger sub-buffers: fewer wake-ups and writes. */
#define ADVICE_SUBBUFS_MAX	64

static void pass_on_warning(const struct reply *reply)
{
	if (!reply->failed && reply->error[0])
		warn("warning: %s", reply->error);
}

void summary_started(const struct reply *reply)
{
	const struct status *status = &reply->status;
	bool named = strcmp(status->name, DEFAULT_SESSION);

	fputs(status->flight ? "Recording in memory, for " : "Recording to ", stdout);
	print_text(stdout, status->written.path);
	printf("; end with 'lttctl stop%s%s'\n", named ? " " : "", named ? status->name : "");
	pass_on_warning(reply);
}

void summary_written(FILE *out, const struct written *written, u64 lost)
{
	print_text(out, written->path);
	fprintf(out, ": %" PRIu64 " event%s, %" PRIu64 " bytes", written->events,
		plural(written->events), written->bytes);
	if (written->bytes >= KIB)
		fprintf(out, " (%s)", size_text(written->bytes).text);
	fprintf(out, ", %" PRIu64 " lost", lost);
	if (written->overwritten)
		fprintf(out, ", %" PRIu64 " overwritten", written->overwritten);
	fputc('\n', out);
}

/* Find buffers that would have held the worst burst as well as what they did hold. */
static void advise_buffers(FILE *out, const struct status *status)
{
	u64 size = max_u64(status->subbuf_size, 1), count = max_u64(status->nr_subbufs, 1);
	u64 event_size = DIV_ROUND_UP(status->bytes, max_u64(status->events, 1));
	u64 needed = size * count + ADVICE_MARGIN * max_u64(status->worst_backlog, 1) * event_size;

	while (size * count < needed && count <= LTT_SUBBUFS_MAX) {
		if (count >= ADVICE_SUBBUFS_MAX && size * 2 <= LTT_SUBBUF_SIZE_MAX)
			size *= 2;
		else
			count *= 2;
	}

	fprintf(out, "Full buffers lost %" PRIu64 " events. ", status->lost - status->lost_nested);
	if (size * count * status->nr_cpus > status->memory_limit || count > LTT_SUBBUFS_MAX)
		fprintf(out, "No --subbufs within the memory limit would have held them: %s.\n",
			"record less, with --events or a filter, or write to a faster disk");
	else if (status->boot)
		fprintf(out, "ltt.boot_size=%" PRIu64 "M would have held them.\n",
			DIV_ROUND_UP(needed, MIB));
	else
		fprintf(out,
			"--subbuf-size %" PRIu64 "k --subbufs %" PRIu64 " would have held them.\n",
			size / KIB, count);
}

static void explain_losses(FILE *out, const struct status *status)
{
	if (status->lost > status->lost_nested && !status->flight)
		advise_buffers(out, status);
	if (status->lost_nested)
		fprintf(out, "%" PRIu64 " of the lost events came, as from an NMI, %s.\n",
			status->lost_nested,
			"in the middle of another; fewer --events make that rarer");
}

static int explain_unsaved(const struct reply *reply)
{
	const char *name = reply->status.name;

	warn("%s; the trace is incomplete", reply->error);
	warn("session '%s' is paused, and still holds its events", name);
	warn("save them with 'lttctl snapshot %s -o DIR', or make room; then stop it again", name);
	warn("'lttctl stop --force %s' gives them up", name);
	return EXIT_FAILURE;
}

int summary_stopped(FILE *out, const struct reply *reply)
{
	const struct status *status = &reply->status;

	if (!status->name[0])
		die("%s", reply->error);
	if (reply->failed && status->flight && status->state == STATE_PAUSED)
		return explain_unsaved(reply);

	summary_written(out, &status->written, status->lost);
	if (status->chunks_deleted)
		fprintf(out, "%u chunks, of which --max-disk deleted the oldest %u.\n",
			status->chunks, status->chunks_deleted);
	else if (status->chunks)
		fprintf(out, "%u chunk%s.\n", status->chunks, plural(status->chunks));
	if (status->snapshots)
		fprintf(out, "%u snapshot%s taken.\n", status->snapshots,
			plural(status->snapshots));
	if (status->triggers_ignored)
		fprintf(out, "%u more trigger%s fired after --max-snapshots was reached.\n",
			status->triggers_ignored, plural(status->triggers_ignored));
	explain_losses(out, status);
	pass_on_warning(reply);

	if (!reply->failed)
		return EXIT_SUCCESS;
	warn("%s; %s is incomplete", reply->error,
	     status->state == STATE_FAILED ? "the trace" : "a snapshot");
	return EXIT_FAILURE;
}
