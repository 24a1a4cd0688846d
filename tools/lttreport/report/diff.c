// SPDX-License-Identifier: GPL-2.0
/* lttreport diff: what changed between two runs, program by program. */
#include "diff.h"
#include "output/text.h"
#include "programs.h"
#include "report.h"

#define ROWS		10
/* A resident program's sleep is steady if its share of the trace changes by less than this. */
#define STEADY_SHARE	0.25

enum side { BEFORE, AFTER, NR_SIDES };

enum section {
	SECTION_PROGRAMS, SECTION_CHANGES, SECTION_WAITS, SECTION_STATES, SECTION_CALLS,
	SECTION_ERRORS, SECTION_FILES, SECTION_BYTES, NR_SECTIONS
};

static const struct {
	const char *key, *title, *what;
	const char *unit;	/* which ends the keys of the three amounts */
	void (*format)(GString *out, u64 amount);
} sections[NR_SECTIONS] = {
	{ "programs", "The programs' own time", NULL, "_ns", text_duration },
	{ "changes", "The parts of that time", "IN", "_ns", text_duration },
	{ "waits", "Waiting for others", "IN", "_ns", text_duration },
	{ "states", "Time by state", "STATE", "_ns", text_duration },
	{ "calls", "Calls", "SYSCALL", "", NULL },
	{ "errors", "Errors", "ERROR", "", NULL },
	{ "files", "Uses of files", "FILE", "", NULL },
	{ "bytes", "Bytes read and written", "FILE", "_bytes", text_bytes },
};

struct row {
	const char *program, *what;	/* both interned */
	u64 amounts[NR_SIDES];
	const struct call_sums *calls[NR_SIDES];	/* NULL unless it is about one */
	const struct row *largest;	/* of a program's parts, in the direction of its change */
};

struct diff {
	struct options options[NR_SIDES];
	char *directories[NR_SIDES][2];
	struct fleet *fleets[NR_SIDES];
	GHashTable *programs[NR_SIDES];
	GHashTable *rows[NR_SECTIONS];
	bool comparable[NR_STATES];
};

static unsigned int row_hash(const void *key)
{
	const struct row *row = key;

	return g_direct_hash(row->program) * 31 + g_direct_hash(row->what);
}

static gboolean row_equal(const void *a, const void *b)
{
	const struct row *x = a, *y = b;

	return x->program == y->program && x->what == y->what;
}

static struct row *add(struct diff *diff, enum section section, enum side side,
		       const struct program *program, const char *what, u64 amount)
{
	const struct row wanted = { .program = program->name, .what = g_intern_string(what) };
	struct row *row = g_hash_table_lookup(diff->rows[section], &wanted);

	if (!row) {
		row = g_memdup2(&wanted, sizeof(wanted));
		g_hash_table_add(diff->rows[section], row);
	}
	row->amounts[side] += amount;
	return row;
}

/* A kernel thread works for the programs, so it is seldom the cause, and has only its parts. */
static struct row *add_own(struct diff *diff, enum side side, const struct program *program,
			   const char *what, u64 time)
{
	if (!program->kernel)
		add(diff, SECTION_PROGRAMS, side, program, NULL, time);
	return add(diff, SECTION_CHANGES, side, program, what, time);
}

static u64 duration_of(const struct diff *diff, enum side side)
{
	return diff->fleets[side]->to - diff->fleets[side]->from;
}

/* A daemon that wakes once a second sleeps longer in a longer trace, and that is no change. */
static bool sleeps_steadily(const struct diff *diff, const char *name, const char *call)
{
	double shares[NR_SIDES];

	for (enum side side = BEFORE; side < NR_SIDES; side++) {
		const struct program *program = g_hash_table_lookup(diff->programs[side], name);
		const struct call_sums *sums = program ?
			g_hash_table_lookup(program->calls, call) : NULL;

		if (!program || !program->resident)
			return false;
		shares[side] = (double)((sums ? sums->sleeping : 0) + program->slept_on) /
			       MAX(duration_of(diff, side), 1);
	}
	return ABS(shares[AFTER] - shares[BEFORE]) < STEADY_SHARE * MAX(shares[BEFORE],
									shares[AFTER]);
}

static void add_call(struct diff *diff, enum side side, const struct program *program,
		     const char *name, const struct call_sums *sums)
{
	const u64 steady = sums->sleeping && sleeps_steadily(diff, program->name, name) ?
			   sums->sleeping : 0;
	GHashTableIter iter;
	const char *error;
	const u64 *count;

	add_own(diff, side, program, name, sums->own + sums->sleeping - steady)->calls[side] = sums;
	add(diff, SECTION_WAITS, side, program, name, sums->waiting + steady);
	add(diff, SECTION_CALLS, side, program, name, sums->count);
	g_hash_table_iter_init(&iter, sums->by_error);
	while (g_hash_table_iter_next(&iter, (void **)&error, (void **)&count)) {
		g_autofree char *what = g_strconcat(name, " ", error, NULL);

		add(diff, SECTION_ERRORS, side, program, what, *count);
	}
}

static void add_states(struct diff *diff, enum side side, const struct program *program)
{
	for (enum state state = 0; state < STATE_IDLE; state++) {
		const u64 time = program->times.in[state];

		if (!diff->comparable[state])
			continue;
		/* An idle program is blocked for as long as the trace lasts. */
		if (state != STATE_BLOCKED || !program->resident)
			add(diff, SECTION_STATES, side, program, state_name(state), time);
		if (state == STATE_RUNNABLE)
			add(diff, SECTION_WAITS, side, program, state_name(state), time);
		else if (state == STATE_USER || state == STATE_OTHER_KERNEL || state == STATE_FAULT)
			add_own(diff, side, program, state_name(state),
				time + (state == STATE_FAULT ? program->blocked_in_faults : 0));
	}
}

static void add_program(struct diff *diff, enum side side, const struct program *program)
{
	const struct file_sums *file;
	const struct call_sums *call;
	GHashTableIter iter;
	const char *name;

	add_states(diff, side, program);
	g_hash_table_iter_init(&iter, program->calls);
	while (g_hash_table_iter_next(&iter, (void **)&name, (void **)&call))
		add_call(diff, side, program, name, call);
	g_hash_table_iter_init(&iter, program->files);
	while (g_hash_table_iter_next(&iter, (void **)&name, (void **)&file)) {
		add(diff, SECTION_FILES, side, program, name, file->calls);
		add(diff, SECTION_BYTES, side, program, name, file->bytes);
	}
}

static s64 change_of(const struct row *row)
{
	return (s64)(row->amounts[AFTER] - row->amounts[BEFORE]);
}

static int by_change(const void *a, const void *b)
{
	const struct row *x = *(struct row *const *)a, *y = *(struct row *const *)b;

	return compare(ABS(change_of(y)), ABS(change_of(x))) ?: strcmp(x->program, y->program) ?:
	       g_strcmp0(x->what, y->what);
}

static void find_largest_parts(const struct diff *diff)
{
	const struct row *part;
	GHashTableIter iter;

	g_hash_table_iter_init(&iter, diff->rows[SECTION_CHANGES]);
	while (g_hash_table_iter_next(&iter, (void **)&part, NULL)) {
		struct row *whole = g_hash_table_lookup(diff->rows[SECTION_PROGRAMS],
							&(struct row){ .program = part->program });

		if (whole && compare(change_of(part), 0) == compare(change_of(whole), 0) &&
		    (!whole->largest || by_change(&part, &whole->largest) < 0))
			whole->largest = part;
	}
}

/* The file that accounts for over half of a call's change, or NULL. */
static const char *main_file(const struct row *row)
{
	const enum side more = change_of(row) > 0 ? AFTER : BEFORE;
	const struct call_sums *other = row->calls[!more];
	s64 most = ABS(change_of(row)) / 2;
	const char *name, *found = NULL;
	GHashTableIter iter;
	const u64 *time;

	if (!row->calls[more])
		return NULL;
	g_hash_table_iter_init(&iter, row->calls[more]->by_file);
	while (g_hash_table_iter_next(&iter, (void **)&name, (void **)&time)) {
		const u64 *before = other ? g_hash_table_lookup(other->by_file, name) : NULL;
		const s64 change = (s64)(*time - (before ? *before : 0));

		if (change > most) {
			most = change;
			found = name;
		}
	}
	return found;
}

static void put_amount(struct output *out, enum section section, const char *name,
		       const char *heading, s64 amount, bool with_sign)
{
	g_autofree char *key = g_strconcat(name, sections[section].unit, NULL);
	g_autoptr(GString) text = g_string_new(!with_sign ? "" : amount < 0 ? "-" : "+");

	if (sections[section].format)
		sections[section].format(text, ABS(amount));
	else
		text_int(text, ABS(amount));
	put_int(out, key, NULL, amount);
	put_number(out, NULL, heading, text->str);
}

static void put_call(struct output *out, const struct row *row)
{
	const struct call_sums *before = row->calls[BEFORE], *after = row->calls[AFTER];

	put_int(known_if(out, before || after), "calls_before", "CALLS BEFORE",
		before ? before->count : 0);
	put_int(known_if(out, before || after), "calls_after", "AFTER", after ? after->count : 0);
	put_text(out, "path", "MOSTLY ON", main_file(row));
}

static void put_section(const struct diff *diff, struct output *out, enum section section)
{
	g_autoptr(GPtrArray) rows = g_ptr_array_new();
	GHashTableIter iter;
	struct row *row;

	g_hash_table_iter_init(&iter, diff->rows[section]);
	while (g_hash_table_iter_next(&iter, (void **)&row, NULL))
		if (change_of(row))
			g_ptr_array_add(rows, row);
	g_ptr_array_sort(rows, by_change);
	table_begin(out, sections[section].key, sections[section].title);
	for (unsigned int i = 0; i < rows->len; i++) {
		row = rows->pdata[i];
		if (!table_row(out))
			continue;
		put_text(out, "program", "PROGRAM", row->program);
		if (section != SECTION_PROGRAMS && section < SECTION_FILES)
			put_text(out, "name", sections[section].what, row->what);
		put_amount(out, section, "before", "BEFORE", row->amounts[BEFORE], false);
		put_amount(out, section, "after", "AFTER", row->amounts[AFTER], false);
		put_amount(out, section, "change", "CHANGE", change_of(row), true);
		if (row->largest) {
			put_text(out, "name", "MOST IN", row->largest->what);
			put_text(out, "path", "ON", main_file(row->largest));
		} else if (section == SECTION_CHANGES) {
			put_call(out, row);
		} else if (section >= SECTION_FILES) {
			put_text(out, "path", sections[section].what, row->what);
		}
	}
	table_end(out);
}

static void read_side(struct diff *diff, enum side side, const struct options *options)
{
	diff->options[side] = *options;
	diff->directories[side][0] = options->directories[side];
	diff->options[side].directories = diff->directories[side];
	diff->fleets[side] = fleet_open(&diff->options[side], NEEDS_FILES);
	for_each_host(host, diff->fleets[side]) {
		host_require(host, "diff", time_report.check(host) ?: syscalls_report.check(host));
		if (files_report.check(host))
			host_note(host,
				  "the trace has no events about files, so those are missing");
		for (enum state state = 0; state < NR_STATES; state++)
			diff->comparable[state] &= state_is_measured(host->model, state);
	}
	diff->programs[side] = programs_read(diff->fleets[side]);
}

static GPtrArray *gather_notes(const struct diff *diff)
{
	const struct trace *one = diff->fleets[BEFORE]->hosts->trace;
	const struct trace *other = diff->fleets[AFTER]->hosts->trace;
	GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);

	for (enum side side = BEFORE; side < NR_SIDES; side++) {
		for (unsigned int i = 0; i < diff->fleets[side]->notes->len; i++) {
			const char *note = diff->fleets[side]->notes->pdata[i];

			if (!g_hash_table_contains(diff->fleets[!side]->noted,
						   g_intern_string(note)))
				g_ptr_array_add(notes, g_strconcat(diff->directories[side][0], ": ",
								   note, NULL));
			else if (side == BEFORE)
				g_ptr_array_add(notes, g_strconcat("in both: ", note, NULL));
		}
	}
	if (memcmp(one->has, other->has, sizeof(one->has)) ||
	    one->filter_tasks != other->filter_tasks ||
	    one->filter_syscalls != other->filter_syscalls)
		g_ptr_array_add(notes, g_strdup("the traces have different events or filters, which by itself makes some figures differ"));
	return notes;
}

static void print(const struct diff *diff, const struct options *options)
{
	const bool json = options->given & OPT_JSON;
	g_autoptr(GPtrArray) notes = gather_notes(diff);
	struct output *out = output_open(stdout, json ? OUTPUT_JSON : OUTPUT_TEXT, 0,
					 options_top(options, json ? 0 : ROWS));

	for (unsigned int i = 0; json && i < notes->len; i++)
		warn("note: %s", (char *)notes->pdata[i]);
	put_int(out, "lost", NULL,
		fleet_lost(diff->fleets[BEFORE]) + fleet_lost(diff->fleets[AFTER]));
	put_bool(out, "complete", NULL,
		 fleet_complete(diff->fleets[BEFORE]) && fleet_complete(diff->fleets[AFTER]));
	put_notes(out, notes);
	put_duration(out, "before_ns", "before", duration_of(diff, BEFORE));
	put_duration(out, "after_ns", "after", duration_of(diff, AFTER));
	for (enum section section = 0; section < NR_SECTIONS; section++)
		put_section(diff, out, section);
	output_close(out);
}

void diff_main(const struct options *options)
{
	static struct diff diff;
	GHashTableIter iter;
	void *program;

	if (g_strv_length((char **)options->directories) != NR_SIDES)
		die_usage("'diff' needs two traces: one from before, and one from after");
	memset(diff.comparable, true, sizeof(diff.comparable));
	read_side(&diff, BEFORE, options);
	read_side(&diff, AFTER, options);
	for (enum section section = 0; section < NR_SECTIONS; section++)
		diff.rows[section] = g_hash_table_new(row_hash, row_equal);
	for (enum side side = BEFORE; side < NR_SIDES; side++) {
		g_hash_table_iter_init(&iter, diff.programs[side]);
		while (g_hash_table_iter_next(&iter, NULL, &program))
			add_program(&diff, side, program);
	}
	find_largest_parts(&diff);
	print(&diff, options);
}
