// SPDX-License-Identifier: GPL-2.0
/*
 * Chooses the events of an index.
 *
 * A thread is "at rest" when it is on a CPU, and in no call, fault or interrupt. Its life
 * falls into "pieces", each from one rest to the next. A piece has the thread's own events,
 * and the switches and wake-ups that name it. Most pieces leave the model as they found it,
 * and are dropped. A piece that opens a file is held back. It is dropped together with the
 * piece that closes the file, unless a piece between them is kept.
 *
 * The model of a later reading thus loses track of where each thread is. EV_RESUME tells it
 * who is running wherever that matters. A "flush" keeps every unfinished piece, and so makes
 * that model exact again. There is one at each seek point, and before any event whose effect
 * depends on other threads.
 */
#include "effect.h"
#include "input/index/write.h"
#include "model/file.h"
#include "model/registry.h"
#include "model/schedule.h"
#include "model/step.h"
#include "sieve.h"

#define MAX_HELD	16
/* A flush comes early if this many bytes of records are waiting. */
#define MAX_WAITING	(8 << 20)
#define NO_FD		(-1)

/* An event that waits for its verdict. Its bytes follow. */
struct record {
	u64 order;
	int running;		/* the thread on its CPU */
	u32 unused;
	struct index_entry entry;
};

/* What any event may teach the model of a thread. */
struct traits {
	char comm[COMM_SIZE];
	bool kernel, from_user, charged;
};

struct piece {
	unsigned int slot;
	GString *records;	/* those of the held pieces, and then its own */
	size_t start;		/* of its own */
	bool keep;
	int opened, closed;	/* a descriptor, or NO_FD */
	struct traits traits;	/* at its begin */
	struct held {
		int fd;
		size_t size;
	} held[MAX_HELD];
	unsigned int nr_held;
};

struct sieve {
	struct model *model;
	struct index_writer *writer;	/* NULL once it has failed */
	u64 step, next_point;
	GPtrArray *slots;	/* the piece of each thread that has had an event since the flush */
	GPtrArray *pieces;	/* the same, without holes */
	GString *kept;		/* records, in no order */
	GString *scratch;
	size_t waiting;
	/* Hindsight takes a thread's name from the first switch after a gap, so that is kept. */
	bool has_switched[MAX_CPUS];
};

struct sieve *sieve_new(struct model *model, const struct index_place *place, u64 step)
{
	struct index_writer *writer = index_writer_open(place);
	struct sieve *sieve;

	if (!writer)
		return NULL;
	sieve = g_new0(struct sieve, 1);
	sieve->model = model;
	sieve->writer = writer;
	sieve->step = step;
	sieve->next_point = model->trace->begin + step;
	sieve->slots = g_ptr_array_new();
	sieve->pieces = g_ptr_array_new();
	sieve->kept = g_string_new(NULL);
	sieve->scratch = g_string_new(NULL);
	return sieve;
}

static void write_event(struct sieve *sieve, const struct event *event)
{
	index_encode(text_clear(sieve->scratch), event, sieve->model->trace->begin);
	index_writer_add(sieve->writer, (const struct index_entry *)sieve->scratch->str);
}

static void write_resume(struct sieve *sieve, u64 time, unsigned int cpu, int tid)
{
	index_writer_add(sieve->writer, &(struct index_entry){ time, cpu, tid, EV_RESUME, 0, 0 });
}

static int by_order(const void *a, const void *b)
{
	return compare((*(struct record *const *)a)->order, (*(struct record *const *)b)->order);
}

static void write_kept(struct sieve *sieve)
{
	g_autoptr(GPtrArray) records = g_ptr_array_new();
	const struct record *last = NULL;

	for (size_t at = 0; at < sieve->kept->len;) {
		struct record *record = (struct record *)(sieve->kept->str + at);

		g_ptr_array_add(records, record);
		at += offsetof(struct record, entry) + entry_length(&record->entry);
	}
	g_ptr_array_sort(records, by_order);
	for (unsigned int i = 0; i < records->len; last = records->pdata[i++]) {
		const struct record *record = records->pdata[i];
		const struct index_entry *entry = &record->entry;

		/* A switch is in the pieces of two threads. */
		if (last && last->order == record->order)
			continue;
		if (!last || last->running != record->running || last->entry.cpu != entry->cpu ||
		    last->entry.type == EV_sched_switch)
			write_resume(sieve, entry->time, entry->cpu, record->running);
		index_writer_add(sieve->writer, entry);
	}
	text_clear(sieve->kept);
}

/* Keeps the held pieces too, since this one may need the names of their files. */
static void keep_piece(struct sieve *sieve, struct piece *piece)
{
	text_add_len(sieve->kept, piece->records->str, piece->records->len);
	piece->records->len = 0;
	piece->nr_held = 0;
}

static void flush(struct sieve *sieve)
{
	const struct model *model = sieve->model;

	if (!sieve->pieces->len)
		return;
	for (unsigned int i = 0; i < sieve->pieces->len; i++) {
		struct piece *piece = sieve->pieces->pdata[i];

		keep_piece(sieve, piece);
		sieve->slots->pdata[piece->slot] = NULL;
		g_string_free(piece->records, true);
		g_free(piece);
	}
	g_ptr_array_set_size(sieve->pieces, 0);
	sieve->waiting = 0;
	write_kept(sieve);
	for (unsigned int i = 0; i < model->cpus->len; i++) {
		const struct cpu *cpu = model->cpus->pdata[i];

		if (cpu)
			write_resume(sieve, model->now - model->trace->begin, i, cpu->current->key);
	}
}

static struct piece *piece_new(struct sieve *sieve, unsigned int slot)
{
	struct piece *piece = g_new(struct piece, 1);

	/* It goes on from one that the last flush kept. */
	*piece = (struct piece){ .slot = slot, .records = g_string_new(NULL), .keep = true };
	*array_slot(sieve->slots, slot) = piece;
	g_ptr_array_add(sieve->pieces, piece);
	return piece;
}

/* @thread is real, or is the idle task of @cpu. */
static inline struct piece *piece_of(struct sieve *sieve, const struct thread *thread,
				     unsigned int cpu)
{
	const unsigned int slot = thread_is_real(thread) ? 2 * thread->serial + 1 : 2 * cpu;

	return *array_slot(sieve->slots, slot) ?: piece_new(sieve, slot);
}

static inline void add_record(struct sieve *sieve, struct piece *piece, const struct event *event,
			      int running)
{
	const struct record record = { .order = sieve->model->sequence, .running = running };
	const size_t before = piece->records->len;

	text_add_len(piece->records, (const char *)&record, offsetof(struct record, entry));
	index_encode(piece->records, event, sieve->model->trace->begin);
	sieve->waiting += piece->records->len - before;
}

/* Drops the held piece that opened @fd. False if there is none. */
static bool drop_held(struct sieve *sieve, struct piece *piece, int fd)
{
	size_t offset = 0;

	for (unsigned int i = 0; i < piece->nr_held; offset += piece->held[i++].size) {
		const size_t size = piece->held[i].size;

		if (piece->held[i].fd != fd)
			continue;
		g_string_erase(piece->records, offset, size);
		piece->start -= size;
		sieve->waiting -= size;
		memmove(&piece->held[i], &piece->held[i + 1],
			(--piece->nr_held - i) * sizeof(*piece->held));
		return true;
	}
	return false;
}

static void end_piece(struct sieve *sieve, struct piece *piece, const struct thread *thread)
{
	struct traits traits = { "", thread->kernel, thread->from_user, thread->charged };

	memcpy(traits.comm, thread->comm, COMM_SIZE);
	if (piece->keep || thread->exiting || memcmp(&traits, &piece->traits, sizeof(traits)) ||
	    (piece->opened != NO_FD && piece->nr_held == MAX_HELD) ||
	    (piece->closed != NO_FD && !drop_held(sieve, piece, piece->closed))) {
		keep_piece(sieve, piece);
		piece->traits = traits;
	} else if (piece->opened != NO_FD) {
		piece->held[piece->nr_held++] =
			(struct held){ piece->opened, piece->records->len - piece->start };
	} else {
		sieve->waiting -= piece->records->len - piece->start;
		piece->records->len = piece->start;
	}
	piece->start = piece->records->len;
	piece->keep = false;
	piece->opened = NO_FD;
	piece->closed = NO_FD;
}

static void note_effect(struct piece *piece, enum effect effect, const struct event *event)
{
	if (effect == EFFECT_LASTS || piece->opened != NO_FD || piece->closed != NO_FD)
		piece->keep = true;
	else
		*(effect == EFFECT_OPENS ? &piece->opened : &piece->closed) = event_int(event, F_fd);
}

/* The event goes into a piece, or two. The model takes it in. */
static void sift(struct sieve *sieve, struct cpu *cpu, const struct event *event,
		 enum effect effect)
{
	struct model *model = sieve->model;
	const bool wakes = event->type >= EV_sched_waking && event->type <= EV_sched_wakeup_new;
	const struct thread *woken = wakes ? thread_find(model, event_int(event, F_tid)) : NULL;
	struct piece *piece = piece_of(sieve, woken ?: cpu->current, cpu->id);
	const int running = cpu->current->key;
	const struct thread *thread;

	add_record(sieve, piece, event, running);
	if (effect != EFFECT_PASSES)
		note_effect(piece, effect, event);
	if (event->type == EV_sched_switch) {
		const int tid = event_int(event, F_next_tid);

		piece = piece_of(sieve, tid ? thread_find(model, tid) : &cpu->idle, cpu->id);
		add_record(sieve, piece, event, running);
	}
	model_step(model, event);
	thread = cpu->current;
	if (!wakes && !thread->depth && !thread->call.active && thread->since == model->now)
		end_piece(sieve, piece, thread);
}

static void pass_seek_point(struct sieve *sieve, u64 time)
{
	const struct model *model = sieve->model;

	time -= (time - model->trace->begin) % sieve->step;
	flush(sieve);
	/* Another reading may want none of this dump, or all of it, but never half. */
	if (model->dump_began <= model->dump_ended)
		index_writer_seek_point(sieve->writer, time - model->trace->begin);
	sieve->next_point = time + sieve->step;
	if (index_writer_has_failed(sieve->writer))
		index_writer_close(g_steal_pointer(&sieve->writer), false);
}

static enum effect judge(struct sieve *sieve, const struct cpu *cpu, const struct event *event)
{
	if (event->type == EV_GAP_END)
		sieve->has_switched[cpu->id] = false;
	if (event->type == EV_sched_switch && !sieve->has_switched[cpu->id]) {
		sieve->has_switched[cpu->id] = true;
		return EFFECT_DEPENDS;
	}
	if (sieve->model->uncovered || cpu->current == &cpu->nobody)
		return EFFECT_DEPENDS;
	return effect_of(sieve->model, cpu->current, event);
}

void sieve_step(struct sieve *sieve, const struct event *event)
{
	struct model *model = sieve->model;
	const bool deletes = event->type == EV_fs_unlink || event->type == EV_fs_rmdir;
	const u64 deletions = deletes ? inodes_deletions(model->inodes) : 0;
	enum effect effect = EFFECT_DEPENDS;
	struct cpu *cpu = NULL;

	if (event->time >= sieve->next_point && sieve->writer)
		pass_seek_point(sieve, event->time);
	if (!sieve->writer) {
		model_step(model, event);
		return;
	}
	if (event->cpu != CPU_NONE && !event_is_dump(event)) {
		cpu = cpu_get(model, event->cpu);
		effect = judge(sieve, cpu, event);
	}
	if (effect == EFFECT_DEPENDS) {
		flush(sieve);
		write_event(sieve, event);
		model_step(model, event);
	} else if (event->type == EV_PACKET) {
		model_step(model, event);
	} else {
		sift(sieve, cpu, event, effect);
	}
	if (sieve->waiting > MAX_WAITING || (deletes && deletions != inodes_deletions(model->inodes)))
		flush(sieve);
}

void sieve_finish(struct sieve *sieve)
{
	if (sieve->writer) {
		flush(sieve);
		/* A reading that used the index could not tell of the damage. */
		index_writer_close(sieve->writer, trace_is_complete(sieve->model->trace));
	}
	g_ptr_array_unref(sieve->slots);
	g_ptr_array_unref(sieve->pieces);
	g_string_free(sieve->kept, true);
	g_string_free(sieve->scratch, true);
	g_free(sieve);
}
