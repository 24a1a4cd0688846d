/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The state of the traced machine, rebuilt event by event. Reports watch it
 * through observers. docs/time-accounting.md has the rules.
 *
 * This file has only the data. The code is in layers, each of which calls only
 * those before it: registry, modes, descriptors, presence, schedule, lifecycle, step.
 */
#ifndef LTTREPORT_MODEL_H
#define LTTREPORT_MODEL_H

#include "identity.h"
#include "input/stream.h"
#include "machine.h"

/* Every moment of a thread or a CPU is in exactly one of these. */
enum state {
	STATE_USER,
	STATE_SYSCALL,
	STATE_FAULT,
	STATE_IRQ,
	STATE_SOFTIRQ,
	STATE_OTHER_KERNEL,
	STATE_RUNNABLE,		/* threads only */
	STATE_BLOCKED,		/* threads only */
	STATE_UNKNOWN,
	STATE_IDLE,		/* CPUs only */
	NR_STATES
};

struct times {
	u64 in[NR_STATES];
	u64 on_cpu;		/* includes unknown time that was spent on one */
};

enum call_outcome {
	CALL_RETURNED,
	CALL_DIED,		/* the thread ended in it */
	CALL_CUT,		/* the trace does not show how it ended */
	CALL_PENDING,		/* the trace ended first */
};

#define MAX_REGISTERS	6

/* Those of clone(), which are the same on every architecture. */
#define CLONE_SHARES_FS		0x200
#define CLONE_SHARES_FILES	0x400
#define CLONE_SAME_PARENT	0x8000
#define CLONE_NEW_PIDS		0x20000000

struct call {
	const struct syscall *syscall;	/* NULL if not known */
	bool active;
	bool entered;		/* else @begin is just the first that is known of it */
	bool child;		/* a new thread's return from its parent's call */
	bool cut;		/* lost from sight at @end */
	bool blocked;		/* when last seen */
	enum call_outcome outcome;
	u64 begin, end;
	s64 ret;
	u8 nr_registers;	/* that are known: none, only the first, or all */
	u64 registers[MAX_REGISTERS];
	struct times times;
};

struct process {
	int pid;		/* TID_UNKNOWN until an event gives it */
	int ppid;
	unsigned int serial;	/* its index in model->processes */
	struct process *parent;	/* only with NEEDS_DEAD */
	struct thread *leader;	/* or the first thread seen, until that is */
	GPtrArray *threads;	/* the living ones */
	unsigned int users;	/* its threads, dead or alive, that have not been freed */
	bool forked;		/* in the trace */
	bool odd_sharing;	/* of descriptors or cwd: not just among its threads */
};

enum place { PLACE_UNSEEN, PLACE_CPU, PLACE_RUNQUEUE, PLACE_ASLEEP, PLACE_DEAD };

/* A thread's times up to its move out of a cgroup. */
struct cgroup_stay {
	u64 cgroup;
	struct times times;
};

#define COMM_SIZE	16
#define MAX_FRAMES	12

struct thread {
	int tid;		/* 0 for a CPU's idle task; TID_UNKNOWN for its stand-in */
	int first_tid;
	int key;		/* in model->by_tid; differs only after a second thread's exec */
	unsigned int serial;	/* its index in model->threads */
	u32 number;		/* counts all threads so far, since a serial may be used again */
	struct process *process;
	unsigned int rank;	/* its index in process->threads, while it lives */
	char comm[COMM_SIZE], first_comm[COMM_SIZE];
	bool kernel, forked, exiting;
	u64 namesake;		/* thread_ref() of its id's last holder, which may not be finished */
	u64 cgroup;		/* 0 if not known */
	GArray *stays;
	u64 begin, end;		/* of the part of its life that the trace covers */
	u64 seen_at;		/* model->sequence when it was first met */

	enum place place;
	bool sighted;		/* it is in model->sighted */
	struct cpu *cpu;	/* while it is on one */
	unsigned int queued_on;	/* the CPU that it last left, or was woken to */
	u64 since;		/* all before this has been charged */
	u64 leaving_until;	/* up to this time, it is still on its way out of a syscall */
	bool from_user;		/* beneath the frames lies user mode */
	u8 depth, frames[MAX_FRAMES];
	struct times times;
	struct call call;

	struct identity identity;
	bool charged;		/* with any time at all */
	bool root_unknown;	/* it has changed its root, and the trace does not say to what */
	struct fd_table *files, *workdir;
	struct file *accepted;	/* a socket that is about to get its descriptor */
};

struct cpu {
	unsigned int id;
	bool covered, ever_covered;
	struct thread *current;	/* never NULL */
	struct thread idle;
	struct thread nobody;	/* stands in for a thread that the trace does not name */
	struct times times;
};

/* Any of these may be NULL. */
struct observer {
	/* Before the model takes it in. @thread is NULL in the state dump. */
	void (*event)(void *data, struct thread *thread, const struct event *event);
	/* Cut to the window. A thread's spans come in order, and leave no hole. */
	void (*span)(void *data, struct thread *thread, enum state state, u64 from, u64 to);
	void (*call)(void *data, struct thread *thread, const struct call *call);
	/* A dead thread is about to be freed. This never happens with NEEDS_DEAD. */
	void (*gone)(void *data, struct thread *thread);
};

struct watcher {
	const struct observer *observer;
	void *data;
};

#define MAX_WATCHERS	28

#define notify(model, hook, ...)					\
	do {								\
		for (unsigned int i_ = 0; i_ < (model)->nr_watchers; i_++) { \
			const struct watcher *w_ = &(model)->watchers[i_]; \
									\
			if (w_->observer->hook)				\
				w_->observer->hook(w_->data, __VA_ARGS__); \
		}							\
	} while (0)

/* What a model's observers ask of it. Each costs time or memory. */
enum needs {
	NEEDS_FILES	= 1 << 0,	/* descriptors, names and sockets */
	NEEDS_DEAD	= 1 << 1,	/* every thread and process, up to the end */
	NEEDS_OUTSIDE	= 1 << 2,	/* every event outside the window too */
};

struct model {
	struct trace *trace;
	const struct machine *machine;
	u64 from, to;		/* the window: time outside it is not counted */
	bool track_files, keeps_dead, reads_outside, shows_progress;
	bool met_events;	/* within the window */
	struct watcher watchers[MAX_WATCHERS];
	unsigned int nr_watchers;

	u64 now;
	u64 sequence;		/* events so far */
	GPtrArray *cpus;	/* by number, with holes */
	GPtrArray *threads, *processes;	/* by serial; NULL for those that were freed */
	/* A live trace has no end, so there the holes in those two are filled again. */
	GArray *thread_holes, *process_holes;
	u32 threads_made;
	GHashTable *by_tid, *by_pid;	/* the latest with each id, dead or alive */
	struct thread **recent;		/* a cache of by_tid */
	GHashTable *living;		/* threads */
	GQueue dead;			/* those that are yet to be freed, oldest first */
	GArray *sighted;		/* references to all that are known to sleep or wait */
	u64 doubts;			/* how often all descriptors were put in doubt */
	GHashTable *cgroups;		/* paths by id */
	GHashTable *by_vtid;		/* the latest with each id in each pid namespace */
	struct inodes *inodes;
	struct mounts *mounts;
	struct names *names;

	unsigned int uncovered;		/* CPUs */
	u64 gap_time;			/* when that last rose from 0 */
	u64 covered_time, covered_at;	/* and fell to 0, also as a sequence number */
	bool interrupted;		/* some CPU was covered, then not, then again */
	u64 dump_began, dump_ended;	/* 0 until one has */
	struct {
		u64 address;
		int tid;		/* the first in a row to have it */
	} dumped_table;			/* the last descriptor table in LTTng's dump */

	u64 syscall_bias;		/* what is taken off the user time after each syscall */

	/* What the recorded events allow. */
	bool sees_switches, sees_calls, sees_wakeups, sees_all;
	bool sees_user;			/* time outside every pair is user time */
	bool sees[NR_EVENT_TYPES];	/* the changes of mode that count */
};

static inline GArray *grown_for(GArray *array, const struct thread *thread)
{
	return thread->serial < array->len ? array : g_array_set_size(array, thread->serial + 1);
}

/* A real thread's element of an array by serial, which grows as needed. */
#define thread_slot(array, type, thread) \
	(&g_array_index(grown_for(array, thread), type, (thread)->serial))

/* Not an idle task or a stand-in, which have no process and no serial. */
static inline bool thread_is_real(const struct thread *thread)
{
	return thread->process;
}

static inline int thread_pid(const struct thread *thread)
{
	return thread->process ? thread->process->pid : thread->tid;
}

/* The errno with which @call failed, or 0. */
static inline int call_error(const struct call *call)
{
	if (call->outcome != CALL_RETURNED || (call->syscall && !call->syscall->has_result))
		return 0;
	return result_error(call->ret);
}

#endif /* LTTREPORT_MODEL_H */
