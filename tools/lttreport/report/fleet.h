/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_FLEET_H
#define LTTREPORT_FLEET_H

#include "model/modes.h"
#include "model/registry.h"
#include "model/step.h"
#include "options.h"
#include "output/output.h"

/* The hosts that a command reads, which as a rule is one. They share only a clock. */
struct fleet {
	const struct options *options;
	struct host *hosts;
	unsigned int nr_hosts;
	bool several;		/* were asked for, so that people must be told which is which */
	struct extent extent;	/* of all their traces */
	u64 from, to;		/* the window */
	GPtrArray *notes;	/* what the reader must know to trust the result */
	GHashTable *noted;	/* the same, interned, so that none is made twice */
};

/* A host's trace and its model, which any number of reports may watch. */
struct host {
	struct fleet *fleet;
	const struct options *options;
	struct trace *trace;
	struct model *model;
	bool selected;		/* --pid and --comm match some thread of its */
};

#define for_each_host(pos, fleet) \
	for (struct host *(pos) = (fleet)->hosts; \
	     (pos) < (fleet)->hosts + (fleet)->nr_hosts; (pos)++)

#define NOTE_EMPTY_WINDOW	"the window is empty: the trace has no event between --begin and --end"

/* The result lasts as long as the process. @needs has the bits of enum needs. */
struct fleet *fleet_open(const struct options *options, unsigned int needs);
/* The same for traces that have yet to be inspected. It takes over the array. */
struct fleet *fleet_of(GPtrArray *traces, const struct options *options, unsigned int needs);
void fleet_read(struct fleet *fleet);
/* The notes from number @first on, to stderr. */
void fleet_warn(const struct fleet *fleet, unsigned int first);
/* The facts that every JSON object starts with. */
void fleet_put_summary(const struct fleet *fleet, struct output *out);
u64 fleet_lost(const struct fleet *fleet);
bool fleet_complete(const struct fleet *fleet);

void host_note(const struct host *host, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A row's first value. People get it only if there are several hosts. */
void put_host(struct output *out, const struct host *host);
/* Appends "NAME: " if there are several hosts. It is not escaped. */
GString *host_prefix(GString *out, const struct host *host);

static inline bool host_selects(const struct host *host, const struct thread *thread)
{
	return !options_narrow(host->options) || options_select(host->options, thread);
}

static inline bool host_overlaps(const struct host *host, u64 begin, u64 end)
{
	return end >= host->model->from && begin <= host->model->to;
}

/*
 * Whether this event lies past the window, or ends the first CPU's stream. The streams end one
 * by one, and after the first, every descriptor and every sleep is in doubt.
 */
static inline bool host_is_ending(const struct host *host, const struct event *event)
{
	const struct model *model = host->model;
	const GPtrArray *chunks = model->trace->chunks;

	if (G_LIKELY(event->type != EV_GAP_BEGIN) || event->time > model->to)
		return event->time > model->to;
	return !model->uncovered && event->time > model->from &&
	       event->time >= model->trace->shift +
	       ((const struct chunk *)chunks->pdata[chunks->len - 1])->first_end;
}

/* Whether to count something that @thread does at @time. */
static inline bool host_counts(const struct host *host, const struct thread *thread, u64 time)
{
	return host_overlaps(host, time, time) && host_selects(host, thread);
}

#endif /* LTTREPORT_FLEET_H */
