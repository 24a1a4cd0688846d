// SPDX-License-Identifier: GPL-2.0
/*
 * Chooses the events of an index.
 *
 * A thread is "at rest" when it is on a CPU, and in no call, fault or interrupt. Its life
 * falls into "pieces", each from one rest to the next. A piece has the thread's own events,
 * and the switches and wake-ups that name it. Most pieces leave the model as they found it,
 * and are dropped. A piece that opens a file is held back. It is dropped together with the
 * piece that closes the file, unless a piece between them is kept. Of a piece that is kept,
 * the interrupts, faults, switches and wake-ups are still dropped, since they only tell times.
 *
 * The model of a later reading thus loses track of where each thread is. EV_RESUME tells it
 * who is running wherever that matters. A "flush" keeps the whole of every unfinished piece,
 * and so makes that model exact again. There is one at each seek point, and before any event
 * whose effect depends on other threads.
 *
 * Only the piece of the thread that it interrupted can name an interrupt that wakes another.
 * So that piece is kept if the sleep which the interrupt ends crosses a seek point.
 */
#include "input/index/write.h"
#include "judge.h"
#include "model/file.h"
#include "model/modes.h"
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
	GString *times;		/* its records that have EFFECT_TIMES */
	enum { KEEP_NOTHING, KEEP_EFFECTS, KEEP_ALL } keep;
	bool in_call;
	struct piece *waker;	/* between a sched_waking of its thread and the sched_wakeup */
	unsigned int wakes;	/* the pieces whose waker it is; until those wake, it cannot end */
	int opened, closed;	/* a descriptor, or NO_FD */
	struct traits traits;	/* as the kept records would leave them */
	struct held {
		int fd;
		size_t size;
	} held[MAX_HELD];
	unsigned int nr_held;
};

struct sieve {
	struct model *model;
	struct judge *judge;
	struct index_writer *writer;	/* NULL once it has failed */
	u64 step, next_point;
	GPtrArray *slots;	/* the piece of each thread that has had an event since the flush */
	GPtrArray *pieces;	/* the same, without holes */
	GString *kept;		/* records, in no order */
	GString *scratch;
	size_t waiting;
};

struct sieve *sieve_new(struct model *model, const struct index_place *place, u64 step)
{
	struct index_writer *writer = index_writer_open(place);
	struct sieve *sieve;

	if (!writer)
		return NULL;
	sieve = g_new0(struct sieve, 1);
	sieve->model = model;
	sieve->judge = judge_new(model);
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
	index_writer_add(sieve->writer, index_encode(text_clear(sieve->scratch), 0, event,
						     sieve->model->trace->begin));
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
		at += offsetof(struct record, entry) + entry_length(record->entry.size);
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
	if (piece->keep != KEEP_ALL)
		return;
	text_add_len(sieve->kept, piece->times->str, piece->times->len);
	piece->times->len = 0;
}

static void flush(struct sieve *sieve)
{
	const struct model *model = sieve->model;

	if (!sieve->pieces->len)
		return;
	for (unsigned int i = 0; i < sieve->pieces->len; i++) {
		struct piece *piece = sieve->pieces->pdata[i];

		piece->keep = KEEP_ALL;
		keep_piece(sieve, piece);
		sieve->slots->pdata[piece->slot] = NULL;
		g_string_free(piece->records, true);
		g_string_free(piece->times, true);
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
	*piece = (struct piece){
		.slot = slot,
		.records = g_string_new(NULL),
		.times = g_string_new(NULL),
		.keep = KEEP_ALL,
	};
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

static __always_inline void add_record(struct sieve *sieve, GString *records,
				       const struct event *event, int running)
{
	const size_t before = records->len;
	struct record *record = index_encode(records, offsetof(struct record, entry), event,
					     sieve->model->trace->begin);

	record->order = sieve->model->sequence;
	record->running = running;
	sieve->waiting += records->len - before;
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

static void drop_times(struct sieve *sieve, struct piece *piece)
{
	sieve->waiting -= piece->times->len;
	piece->times->len = 0;
}

/* Notes the traits that @thread has now, and returns whether they are new. */
static inline bool update_traits(struct traits *traits, const struct thread *thread)
{
	if (!memcmp(traits->comm, thread->comm, COMM_SIZE) && traits->kernel == thread->kernel &&
	    traits->from_user == thread->from_user && traits->charged == thread->charged)
		return false;
	*traits = (struct traits){ "", thread->kernel, thread->from_user, thread->charged };
	memcpy(traits->comm, thread->comm, COMM_SIZE);
	return true;
}

static void end_piece(struct sieve *sieve, struct piece *piece, const struct thread *thread,
		      const struct event *last)
{
	/* Without its times, a piece must still lead to a rest. */
	if (update_traits(&piece->traits, thread) ||
	    (last->type != EV_kernel_arch_syscall_exit && piece->in_call))
		piece->keep = KEEP_ALL;
	if (piece->keep || (piece->opened != NO_FD && piece->nr_held == MAX_HELD) ||
	    (piece->closed != NO_FD && !drop_held(sieve, piece, piece->closed))) {
		keep_piece(sieve, piece);
	} else if (piece->opened != NO_FD) {
		piece->held[piece->nr_held++] =
			(struct held){ piece->opened, piece->records->len - piece->start };
	} else {
		sieve->waiting -= piece->records->len - piece->start;
		piece->records->len = piece->start;
	}
	drop_times(sieve, piece);
	piece->start = piece->records->len;
	piece->keep = KEEP_NOTHING;
	piece->in_call = false;
	piece->opened = NO_FD;
	piece->closed = NO_FD;
}

/* For an event of @thread that is more than passing. The model takes it in. */
static void step_with_effect(struct sieve *sieve, struct piece *piece, const struct thread *thread,
			     const struct event *event, enum effect effect)
{
	if (effect == EFFECT_LASTS || piece->opened != NO_FD || piece->closed != NO_FD)
		piece->keep = MAX(piece->keep, KEEP_EFFECTS);
	else
		*(effect == EFFECT_OPENS ? &piece->opened : &piece->closed) = event_int(event, F_fd);
	if (update_traits(&piece->traits, thread))
		piece->keep = KEEP_ALL;
	model_step(sieve->model, event);
	update_traits(&piece->traits, thread);
}

/* A switch is in the pieces of both threads. It ends the last piece of one that dies. */
static struct piece *sift_switch(struct sieve *sieve, const struct cpu *cpu,
				 const struct event *event)
{
	const int tid = event_int(event, F_next_tid), running = cpu->current->key;
	struct piece *piece = piece_of(sieve, cpu->current, cpu->id);

	if (event_task_state(event, F_prev_state) == TASK_DEAD) {
		add_record(sieve, piece->records, event, running);
		keep_piece(sieve, piece);
		drop_times(sieve, piece);
	} else {
		add_record(sieve, piece->times, event, running);
	}
	piece = piece_of(sieve, tid ? thread_find(sieve->model, tid) : &cpu->idle, cpu->id);
	add_record(sieve, piece->times, event, running);
	return piece;
}

static void follow_wake(struct sieve *sieve, struct piece *piece, const struct thread *woken,
			const struct cpu *cpu, bool begins)
{
	if (piece->waker)
		g_steal_pointer(&piece->waker)->wakes--;
	if (!begins || !is_interrupted(cpu->current))
		return;
	piece->waker = piece_of(sieve, cpu->current, cpu->id);
	piece->waker->wakes++;
	if (woken->since < sieve->next_point - sieve->step)
		piece->waker->keep = KEEP_ALL;
}

/* The event goes into a piece, and the model takes it in. */
static void sift(struct sieve *sieve, const struct event *event, enum effect effect)
{
	struct model *model = sieve->model;
	const struct cpu *cpu = cpu_get(model, event->cpu);
	const bool wakes = event->type >= EV_sched_waking && event->type <= EV_sched_wakeup_new;
	const struct thread *thread =
		(wakes ? thread_find(model, event_int(event, F_tid)) : NULL) ?: cpu->current;
	struct piece *piece;

	if (event->type == EV_sched_switch) {
		piece = sift_switch(sieve, cpu, event);
	} else {
		piece = piece_of(sieve, thread, cpu->id);
		add_record(sieve, effect == EFFECT_TIMES ? piece->times : piece->records, event,
			   cpu->current->key);
		piece->in_call |= event->type == EV_kernel_arch_syscall_entry;
		if (wakes)
			follow_wake(sieve, piece, thread, cpu, event->type == EV_sched_waking);
	}
	if (effect > EFFECT_PASSES)
		step_with_effect(sieve, piece, thread, event, effect);
	else
		model_step(model, event);
	thread = cpu->current;
	if (!wakes && !piece->wakes && !thread->depth && !thread->call.active &&
	    thread->since == model->now)
		end_piece(sieve, piece, thread, event);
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

void sieve_step(struct sieve *sieve, const struct event *event)
{
	struct model *model = sieve->model;
	const bool deletes = event->type == EV_fs_unlink || event->type == EV_fs_rmdir;
	const u64 deletions = deletes ? inodes_deletions(model->inodes) : 0;
	enum effect effect;

	if (event->time >= sieve->next_point && sieve->writer)
		pass_seek_point(sieve, event->time);
	if (!sieve->writer) {
		model_step(model, event);
		return;
	}
	effect = judge_event(sieve->judge, event);
	if (effect == EFFECT_DEPENDS) {
		flush(sieve);
		write_event(sieve, event);
		model_step(model, event);
	} else if (effect == EFFECT_NONE) {
		model_step(model, event);
	} else {
		sift(sieve, event, effect);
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
	judge_free(sieve->judge);
	g_ptr_array_unref(sieve->slots);
	g_ptr_array_unref(sieve->pieces);
	g_string_free(sieve->kept, true);
	g_string_free(sieve->scratch, true);
	g_free(sieve);
}
