// SPDX-License-Identifier: GPL-2.0
#include "call_set.h"
#include "selection.h"

/* The highest numbers, from 512, are those that the kernel keeps for itself. */
#define LAST_NAMED_ERROR	600

/* True also if the trace does not list its kernel's calls. */
static bool has_call(const struct trace *trace, const char *glob)
{
	const struct layout *layout = ((struct chunk *)trace->chunks->pdata[0])->layout;
	bool listed = false;

	for (unsigned int id = 0; layout && id < layout->classes->len; id++) {
		const struct event_class *class = layout->classes->pdata[id];
		const GArray *labels;

		if (!class || !slot_is_number(class->slots[F_syscall_id]))
			continue;
		labels = class_member(class, class->slots[F_syscall_id].index)->labels;
		for (unsigned int i = 0; labels && i < labels->len; i++, listed = true)
			if (g_pattern_match_simple(glob,
						   g_array_index(labels, struct label, i).name))
				return true;
	}
	return !listed;
}

static void check_call(const struct fleet *fleet, const char *glob)
{
	for_each_host(host, fleet)
		if (has_call(host->trace, glob))
			return;
	die_usage("the traced kernel has no call '%s'", glob);
}

static void check_error(const struct fleet *fleet, const char *name)
{
	for_each_host(host, fleet)
		for (int error = 1; error <= LAST_NAMED_ERROR; error++)
			if (!strcmp(machine_error(host->model->machine, error), name))
				return;
	die_usage("--error needs a name such as ENOENT, and the traced kernel has no '%s'", name);
}

void selection_check(const struct fleet *fleet)
{
	const struct options *options = fleet->options;

	if ((options->given & OPT_SUCCEEDED) && (options->given & (OPT_FAILED | OPT_ERROR)))
		die_usage("no call both succeeds and fails; leave out --successful");
	if ((options->given & OPT_PATH) && (options->given & OPT_RAW))
		die_usage("--raw does not work out paths, so it cannot go with --path");
	for (unsigned int i = 0; i < options->calls->len; i++) {
		const struct call_set *set = options->calls->pdata[i];

		for (unsigned int j = 0; j < set->required->len; j++)
			check_call(fleet, set->required->pdata[j]);
	}
	for (unsigned int i = 0; i < options->errors->len; i++)
		check_error(fleet, options->errors->pdata[i]);
}

/* A call must be in one of the plain sets, if there is any, and pass each negated one. */
static bool sets_have(const GPtrArray *sets, const char *name)
{
	bool listed = false, found = false;

	for (unsigned int i = 0; i < sets->len; i++) {
		const struct call_set *set = sets->pdata[i];
		const bool has = call_set_has(set, name);

		if (set->negated && !has)
			return false;
		listed |= !set->negated;
		found |= !set->negated && has;
	}
	return found || !listed;
}

/* What io_uring does belongs to the call that asked for it. */
static const char *call_of(const struct line *line)
{
	const struct call *call = &line->thread->call;

	if (line->frame)
		return line->kind;
	if (!line->call && call->active && call->syscall)
		return call->syscall->name;
	return line->name ?: "";
}

static bool takes_call(const struct options *options, const struct line *line)
{
	static GHashTable *verdicts;	/* by the address of a name; none is ever freed */
	const char *name = call_of(line);
	void *verdict;

	verdicts = verdicts ?: g_hash_table_new(NULL, NULL);
	if (!g_hash_table_lookup_extended(verdicts, name, NULL, &verdict)) {
		verdict = GINT_TO_POINTER(sets_have(options->calls, name));
		g_hash_table_insert(verdicts, (void *)name, verdict);
	}
	return verdict;
}

static bool is_wanted(const GPtrArray *paths, const char *path)
{
	for (unsigned int i = 0; path && i < paths->len; i++) {
		const char *wanted = paths->pdata[i];
		const bool below = g_str_has_suffix(wanted, "/");
		const size_t length = strlen(wanted) - below;

		if (*path && !strncmp(path, wanted, length) &&
		    (!path[length] || (below && path[length] == '/') ||
		     !strcmp(path + length, DELETED_SUFFIX)))
			return true;
	}
	return false;
}

static bool takes_path(const GPtrArray *paths, const struct line *line)
{
	for (unsigned int i = 0; line->text && i < line->text->count; i++)
		if (is_wanted(paths, line->text->arguments[i].path) ||
		    is_wanted(paths, line->text->arguments[i].string))
			return true;
	return is_wanted(paths, line->path) ||
	       (line->result && is_wanted(paths, file_name(line->result)));
}

static bool takes_result(const struct host *host, const struct line *line)
{
	const struct options *options = host->options;

	if (!line->error)
		return !(options->given & (OPT_FAILED | OPT_ERROR)) &&
		       (line->has_ret || line->frame || !(options->given & OPT_SUCCEEDED));
	if (options->given & OPT_ERROR)
		return g_ptr_array_find_with_equal_func(options->errors,
							machine_error(host->model->machine,
								      line->error),
							g_str_equal, NULL);
	return !(options->given & OPT_SUCCEEDED);
}

bool selection_takes(const struct host *host, const struct line *line)
{
	const struct options *options = host->options;

	if (!(options->given & OPT_LINES) || !line->thread)
		return true;
	/* Of the remarks, only the outcome of a connect stands for a call. */
	if (line->frame && strcmp(line->kind, "connect"))
		return false;
	if ((options->given & OPT_SLOWER) &&
	    (!line->call || line->call->end - line->call->begin < options->slower))
		return false;
	return takes_result(host, line) &&
	       (!(options->given & OPT_CALLS) || takes_call(options, line)) &&
	       (!(options->given & OPT_PATH) || takes_path(options->paths, line));
}
