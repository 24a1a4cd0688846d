// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>

#include "describe.h"
#include "missing.h"

/* Which missing events a note is about, as bits of enum availability. */
#define UNSELECTED	(1U << EVENT_AVAILABLE)
#define UNAVAILABLE	(1U << EVENT_NEEDS_PATCHES | 1U << EVENT_WITHOUT_HOOK)

static const char *const reasons[NR_AVAILABILITIES] = {
	[EVENT_AVAILABLE] = "",
	[EVENT_NEEDS_PATCHES] = " (only a kernel with ltt's patches has that)",
	[EVENT_WITHOUT_HOOK] = " (the traced kernel had no working hook for that)",
};

/* Lists the @wanted events that were not recorded, grouped by reason. For g_free(). */
static char *list_missing(const struct trace *trace, const bool *wanted, unsigned int kinds)
{
	GString *list = g_string_new(NULL);

	for (unsigned int why = 0; why < NR_AVAILABILITIES; why++) {
		const char *separator = list->len ? " and " : "";
		size_t before = list->len;

		if (!(kinds & 1U << why))
			continue;
		for (int type = 0; type < NR_EVENT_TYPES; type++) {
			if (!wanted[type] || trace->has[type] || trace->availability[type] != why)
				continue;
			g_string_append_printf(list, "%s%s", separator, event_type_name(type));
			separator = ", ";
		}
		if (list->len > before)
			g_string_append(list, reasons[why]);
	}
	return g_string_free(list, false);
}

static void note_missing(const struct host *host, const char *effect, const bool *wanted,
			 unsigned int kinds)
{
	g_autofree char *list = list_missing(host->trace, wanted, kinds);

	if (*list)
		host_note(host, "the trace lacks %s: %s", list, effect);
}

static void note_listed(const struct host *host, const char *effect, va_list types,
			unsigned int kinds)
{
	bool wanted[NR_EVENT_TYPES] = { false };
	enum event_type type;

	while ((type = va_arg(types, int)) != EV_OTHER)
		wanted[type] = true;
	note_missing(host, effect, wanted, kinds);
}

void host_want(const struct host *host, const char *effect, ...)
{
	va_list types;

	va_start(types, effect);
	note_listed(host, effect, types, UNSELECTED | UNAVAILABLE);
	va_end(types);
}

void host_want_selected(const struct host *host, const char *effect, ...)
{
	va_list types;

	va_start(types, effect);
	note_listed(host, effect, types, UNSELECTED);
	va_end(types);
}

void host_want_available(const struct host *host, const char *effect, ...)
{
	va_list types;

	va_start(types, effect);
	note_listed(host, effect, types, UNAVAILABLE);
	va_end(types);
}

void host_want_paths(const struct host *host)
{
	host_want_available(host, "some paths are unknown or relative", EV_fs_fd_install,
			    EV_fs_close, EV_fs_close_range, EV_fs_unshare, EV_fs_chdir,
			    EV_fs_rename, EV_sched_process_fork, EV_statedump_fd, EV_statedump_cwd,
			    EV_OTHER);
	host_want_available(host, "some sockets have no address", EV_net_bind, EV_net_connect,
			    EV_net_accept, EV_net_send_to, EV_net_recv_from, EV_OTHER);
	host_want_available(host, "some names may hold links, or not be the host's", EV_fs_resolved,
			    EV_fs_attach, EV_fs_detach, EV_OTHER);
}

void host_want_arguments(const struct host *host)
{
	bool wanted[NR_EVENT_TYPES];

	for (int type = 0; type < NR_EVENT_TYPES; type++)
		wanted[type] = describe_type_rank(type) > RANK_REGISTERS;
	note_missing(host, "some calls have no arguments", wanted, UNAVAILABLE);
	host_want_paths(host);
}

/* Of the events that @missing names or matches, those that the kernel could not give. */
static char *list_unavailable(const struct trace *trace, const char *missing)
{
	g_auto(GStrv) words = g_strsplit_set(missing, ", ", 0);
	bool wanted[NR_EVENT_TYPES] = { false };

	for (int type = 0; type < NR_EVENT_TYPES; type++)
		for (char **word = words; *word && event_type_name(type); word++)
			wanted[type] |= !fnmatch(*word, event_type_name(type), 0);
	return list_missing(trace, wanted, UNAVAILABLE);
}

void host_require(const struct host *host, const char *command, const char *missing)
{
	g_autofree char *unavailable = missing ? list_unavailable(host->trace, missing) : NULL;
	const char *remedy = "record them with --events, or leave that option out";

	if (!missing)
		return;
	if (host->trace->lttng)
		remedy = "it is a trace of LTTng's, so record them with 'lttng enable-event -k'";
	die("%s lacks events that '%s' needs: %s; %s%s", host->trace->path, command, missing,
	    *unavailable ? "it could not have " : remedy, unavailable);
}

void host_leave_out(const struct host *host, const char *command, const char *missing)
{
	g_autofree char *unavailable = list_unavailable(host->trace, missing);

	host_note(host, "'%s' is left out, as it needs %s%s%s", command, missing,
		  *unavailable ? "; the trace could not have " : "", unavailable);
}
