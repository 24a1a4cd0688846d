// SPDX-License-Identifier: GPL-2.0
#include "call_set.h"
#include "loops.h"

/* Any program may call poll() now and then. One that calls it this often has a loop. */
#define POLLS_OF_A_LOOP	10
#define SHORTEST	NSEC_PER_MSEC

enum role { ROLE_UNSEEN, ROLE_WORK, ROLE_POLL, ROLE_EPOLL };

struct stretch {
	const struct host *host;
	int tid, pid;
	char comm[COMM_SIZE];
	u64 begin, end;
	bool ongoing;
	struct times times;
	const struct syscall *slowest;	/* of the calls in it, or NULL */
	u64 slowest_time;
	char *file;
};

struct loop {
	unsigned int polls;
	bool working;
	struct stretch stretch;
};

struct loops {
	const struct host *host;
	const struct call_set *polls, *epolls;
	GByteArray *roles;	/* by the syscall's index */
	GArray *threads;	/* by serial */
	GArray *kept;
	unsigned int limit;
	u64 threshold;
	bool ended;
};

static enum role role_of(struct loops *loops, const struct syscall *syscall)
{
	u8 *role;

	if (!syscall)
		return ROLE_WORK;
	while (loops->roles->len <= syscall->index)
		g_byte_array_append(loops->roles, &(u8){ ROLE_UNSEEN }, 1);
	role = &loops->roles->data[syscall->index];
	if (*role == ROLE_UNSEEN)
		*role = call_set_has(loops->epolls, syscall->name) ? ROLE_EPOLL :
			call_set_has(loops->polls, syscall->name) ? ROLE_POLL : ROLE_WORK;
	return *role;
}

/* NULL unless the thread is between two waits. */
static inline struct loop *at_work(const struct loops *loops, const struct thread *thread)
{
	struct loop *loop;

	if (!thread_is_real(thread) || thread->serial >= loops->threads->len)
		return NULL;
	loop = &g_array_index(loops->threads, struct loop, thread->serial);
	return loop->working ? loop : NULL;
}

static int by_length(const void *a, const void *b)
{
	const struct stretch *x = a, *y = b;

	return compare(y->end - y->begin, x->end - x->begin) ?: compare(x->begin, y->begin);
}

static void stretch_clear(void *stretch)
{
	g_clear_pointer(&((struct stretch *)stretch)->file, g_free);
}

static void give_up(struct loop *loop)
{
	stretch_clear(&loop->stretch);
	loop->working = false;
}

static void end_stretch(struct loops *loops, const struct thread *thread, u64 end, bool ongoing)
{
	struct loop *loop = at_work(loops, thread);
	struct stretch *stretch;

	if (!loop)
		return;
	stretch = &loop->stretch;
	/* In a gap, the thread may have waited any number of times. */
	if (end - stretch->begin > loops->threshold && !stretch->times.in[STATE_UNKNOWN] &&
	    host_selects(loops->host, thread)) {
		stretch->end = end;
		stretch->ongoing = ongoing;
		memcpy(stretch->comm, thread->comm, COMM_SIZE);
		g_array_append_val(loops->kept, *stretch);
		stretch->file = NULL;
	}
	give_up(loop);
	if (!loops->limit || loops->kept->len / 2 < loops->limit)
		return;
	g_array_sort(loops->kept, by_length);
	g_array_set_size(loops->kept, loops->limit);
	stretch = &g_array_index(loops->kept, struct stretch, loops->limit - 1);
	loops->threshold = stretch->end - stretch->begin;
}

static void begin_stretch(struct loops *loops, const struct thread *thread, enum role role)
{
	struct loop *loop;

	loop = thread_slot(loops->threads, struct loop, thread);
	give_up(loop);
	loop->working = role == ROLE_EPOLL || ++loop->polls >= POLLS_OF_A_LOOP;
	loop->stretch = (struct stretch){
		.host = loops->host, .tid = thread->tid, .pid = thread_pid(thread),
		.begin = thread->call.end,
	};
}

static void note_call(struct stretch *stretch, const struct call *call, u64 end, const char *file)
{
	if (!call->syscall || end - call->begin <= stretch->slowest_time)
		return;
	stretch->slowest = call->syscall;
	stretch->slowest_time = end - call->begin;
	g_free(stretch->file);
	stretch->file = g_strdup(file);
}

void loops_call(struct loops *loops, const struct thread *thread, const struct call *call,
		const char *file)
{
	const enum role role = role_of(loops, call->syscall);
	struct loop *loop = at_work(loops, thread);

	if (loops->ended || call->end < loops->host->model->from)
		return;
	if (role != ROLE_WORK && call->outcome == CALL_RETURNED)
		begin_stretch(loops, thread, role);
	else if (loop)
		note_call(&loop->stretch, call, call->end, file);
}

/* A stretch with a gap is dropped, and a later event may yet tell which mode followed the gap. */
static void settle_known(struct model *model, struct thread *thread, const struct loop *loop)
{
	if (!loop->stretch.times.in[STATE_UNKNOWN])
		settle(model, thread);
}

/* A loop that has not come back by the end is the worst stall of all. */
static void end_window(struct loops *loops, u64 time)
{
	struct model *model = loops->host->model;
	struct thread *thread;
	GHashTableIter iter;

	g_hash_table_iter_init(&iter, model->living);
	while (g_hash_table_iter_next(&iter, (void **)&thread, NULL)) {
		struct loop *loop = at_work(loops, thread);

		if (!loop)
			continue;
		/* Settling would end a sleep for the other observers, before its waker is seen. */
		if (thread->cpu)
			settle_known(model, thread, loop);
		else if (time > thread->since)
			loop->stretch.times.in[thread->place == PLACE_ASLEEP ? STATE_BLOCKED :
					       thread->place == PLACE_RUNQUEUE ? STATE_RUNNABLE :
					       STATE_UNKNOWN] += time - thread->since;
		if (thread->call.active && thread->call.begin < time)
			note_call(&loop->stretch, &thread->call, time, NULL);
		end_stretch(loops, thread, time, true);
	}
	loops->ended = true;
}

static void on_event(void *data, struct thread *thread, const struct event *event)
{
	struct loops *loops = data;
	struct loop *loop;

	if (loops->ended)
		return;
	if (host_is_ending(loops->host, event))
		end_window(loops, MIN(event->time, loops->host->model->to));
	loop = thread ? at_work(loops, thread) : NULL;
	if (!loop)
		return;
	if (event->type == EV_sched_process_exec || event->type == EV_sched_process_exit) {
		give_up(loop);
		loop->polls = 0;
	} else if (event->type == EV_kernel_arch_syscall_entry &&
		   role_of(loops, event_syscall(event)) != ROLE_WORK) {
		settle_known(loops->host->model, thread, loop);
		end_stretch(loops, thread, event->time, false);
	}
}

static void on_span(void *data, struct thread *thread, enum state state, u64 from, u64 to)
{
	struct loop *loop = at_work(data, thread);

	if (!loop)
		return;
	if (thread->cpu)
		loop->stretch.times.on_cpu += to - from;
	if (!thread->cpu || state != STATE_UNKNOWN)
		loop->stretch.times.in[state] += to - from;
}

static void on_gone(void *data, struct thread *thread)
{
	struct loops *loops = data;

	if (thread->serial >= loops->threads->len)
		return;
	give_up(&g_array_index(loops->threads, struct loop, thread->serial));
	g_array_index(loops->threads, struct loop, thread->serial).polls = 0;
}

struct loops *loops_watch(struct host *host, unsigned int limit)
{
	static const struct observer observer = {
		.event = on_event, .span = on_span, .gone = on_gone
	};
	struct loops *loops = g_new(struct loops, 1);

	*loops = (struct loops){
		.host = host,
		.polls = call_set_parse("poll,ppoll*,*select*"),
		.epolls = call_set_parse("epoll_*wait*"),
		.roles = g_byte_array_new(),
		.threads = g_array_new(false, true, sizeof(struct loop)),
		.kept = g_array_new(false, false, sizeof(struct stretch)),
		.limit = limit,
		.threshold = SHORTEST,
		/* Without every call, a wait could be missing. */
		.ended = host->trace->filter_syscalls,
	};
	g_array_set_clear_func(loops->kept, stretch_clear);
	model_watch(host->model, &observer, loops);
	return loops;
}

static void put_stretch(struct output *out, const struct stretch *stretch)
{
	const struct model *model = stretch->host->model;

	put_host(out, stretch->host);
	put_time(out, "begin_ns", "START", stretch->begin);
	put_id(out, "tid", "TID", stretch->tid);
	put_id(out, "pid", NULL, stretch->pid);
	put_text(out, "comm", "COMM", stretch->comm);
	put_duration(out, "elapsed_ns", "ELAPSED", stretch->end - stretch->begin);
	put_bool(out, "ongoing", NULL, stretch->ongoing);
	put_text(out, NULL, "ENDED", stretch->ongoing ? "no" : "yes");
	put_duration(out, "on_cpu_ns", "ON CPU", stretch->times.on_cpu);
	put_duration(known_if(out, state_is_measured(model, STATE_USER)), "user_ns", "USER",
		     stretch->times.in[STATE_USER]);
	put_duration(out, "runnable_ns", "RUNNABLE", stretch->times.in[STATE_RUNNABLE]);
	put_duration(out, "blocked_ns", "BLOCKED", stretch->times.in[STATE_BLOCKED]);
	put_text(out, "slowest_call", "SLOWEST CALL", stretch->slowest ? stretch->slowest->name :
		 NULL);
	put_duration(known_if(out, stretch->slowest), "slowest_call_ns", "TOOK",
		     stretch->slowest_time);
	put_text(out, "path", "FILE", stretch->file);
}

void loops_put(const GPtrArray *all, struct output *out, unsigned int limit)
{
	g_autoptr(GArray) stretches = g_array_new(false, false, sizeof(struct stretch));

	for (unsigned int i = 0; i < all->len; i++) {
		const GArray *kept = ((const struct loops *)all->pdata[i])->kept;

		g_array_append_vals(stretches, kept->data, kept->len);
	}
	g_array_sort(stretches, by_length);
	for (unsigned int i = 0; i < MIN(stretches->len, limit ?: G_MAXUINT) && table_row(out); i++)
		put_stretch(out, &g_array_index(stretches, struct stretch, i));
}
