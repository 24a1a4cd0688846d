// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>

#include "call_set.h"
#include "lib/launcher.h"
#include "model/access.h"
#include "model/descriptors.h"
#include "programs.h"
#include "signature.h"

#define SLEEPS	"nanosleep,clock_nanosleep*,restart_syscall"
#define WAITS	"wait*,poll,ppoll*,*select*,epoll_*wait*,futex*,pause,*sigsuspend,rt_sigtimedwait*," \
		"accept*,connect,recv*,send,sendto,sendm*,socketcall,ipc,msgrcv,msgsnd,sem*op*," \
		"mq_timed*,flock,fcntl*,vfork,clone*,io_*getevents*,io_uring_enter,splice,tee,syslog"
/* These wait for others, unless their file is on a disk. */
#define TRANSFERS	"read,readv,pread*,write,writev,pwrite*,sendfile*,vmsplice,ioctl"

enum blocking { BLOCKING_UNSEEN, BLOCKING_OWN, BLOCKING_SLEEP, BLOCKING_WAIT, BLOCKING_BY_FILE };

/* What is known of a thread, and of the call that it is in. */
struct member_state {
	char comm[COMM_SIZE];	/* of its leader, when @program was looked up */
	struct program *program;
	const char *file;	/* a key of program->files */
	bool on_disk;
};

struct gatherer {
	struct host *host;
	GHashTable *programs;
	struct access_decoder *decoder;
	GArray *threads;	/* by serial */
	GByteArray *blockings;	/* by the syscall's index */
	GString *name;
};

static GHashTable *table_new(void)
{
	return g_hash_table_new(g_str_hash, g_str_equal);
}

/* The entry of @size bytes under @name, which starts as zeroes. Keys are interned. */
static void *entry_of(GHashTable *table, const char *name, size_t size)
{
	void *entry = g_hash_table_lookup(table, name);

	if (!entry) {
		entry = g_malloc0(size);
		g_hash_table_insert(table, (void *)g_intern_string(name), entry);
	}
	return entry;
}

static struct program *program_named(GHashTable *programs, const struct thread *leader)
{
	/* The kernel numbers its threads, as in kworker/0:1. */
	g_autofree char *name =
		g_strndup(leader->comm, leader->kernel ? strcspn(leader->comm, "/") :
									 COMM_SIZE);
	struct program *program = entry_of(programs, name, sizeof(*program));

	if (!program->name) {
		program->name = g_intern_string(name);
		program->kernel = leader->kernel;
		program->calls = table_new();
		program->files = table_new();
	}
	return program;
}

/* NULL for a thread that does not count, such as the recorder's. */
static inline struct member_state *member_of(struct gatherer *gatherer, const struct thread *thread)
{
	const struct host *host = gatherer->host;
	const struct thread *leader = thread_is_real(thread) ? thread->process->leader : NULL;
	struct member_state *member;

	if (!leader || !*leader->comm || thread_pid(thread) == host->trace->consumer_pid ||
	    !host_selects(host, thread))
		return NULL;
	member = thread_slot(gatherer->threads, struct member_state, thread);
	if (G_UNLIKELY(memcmp(member->comm, leader->comm, COMM_SIZE))) {
		memcpy(member->comm, leader->comm, COMM_SIZE);
		member->program = strcmp(leader->comm, LAUNCHER_NAME) ?
				  program_named(gatherer->programs, leader) : NULL;
		if (member->program)
			member->program->resident |= !thread->forked &&
				thread->begin <= host->trace->begin;
	}
	return member->program ? member : NULL;
}

static void on_span(void *data, struct thread *thread, enum state state, u64 from, u64 to)
{
	const struct member_state *member = member_of(data, thread);

	if (!member)
		return;
	member->program->times.in[state] += to - from;
	if (state == STATE_BLOCKED && thread->depth && !thread->call.active && !thread->kernel)
		member->program->blocked_in_faults += to - from;
}

/* Inode numbers, ports and pids differ from run to run. */
static const char *lasting_name(GString *out, const char *name)
{
	const char *number = strstr(name, ":[");

	if (*name != '/' && number && g_ascii_isdigit(number[2]))
		return text_add_len(text_clear(out), name, number - name)->str;
	if (!g_str_has_prefix(name, "/proc/") || !g_ascii_isdigit(name[strlen("/proc/")]))
		return name;
	name += strlen("/proc/");
	return text_add(text_set(out, "/proc/PID"), name + strspn(name, "0123456789"))->str;
}

static void on_access(void *data, const struct access *access)
{
	struct gatherer *gatherer = data;
	struct member_state *member = member_of(gatherer, access->thread);
	const bool moves = access->kind == ACCESS_READ || access->kind == ACCESS_WRITE;
	const u64 now = gatherer->host->model->now;
	struct file_sums *sums;
	const char *name;

	if (!member || !host_overlaps(gatherer->host, now, now))
		return;
	name = lasting_name(gatherer->name, access->name);
	sums = entry_of(member->program->files, name, sizeof(*sums));
	sums->calls++;
	sums->bytes += moves && access->ret > 0 ? access->ret : 0;
	member->file = g_intern_string(name);
	member->on_disk = access->file &&
		(S_ISREG(access->file->mode) || S_ISBLK(access->file->mode));
}

/* A call such as fsync has no event of its own, and only a register names its file. */
static void note_descriptor(struct gatherer *gatherer, const struct thread *thread,
			    const struct event *event)
{
	const struct syscall *syscall = thread->call.active ? thread->call.syscall : NULL;
	const struct signature *signature =
		syscall ? signature_of(gatherer->host->model, syscall) : NULL;
	struct member_state *member = member_of(gatherer, thread);
	const struct file *file;

	if (!member || !signature || signature->parameters[0].style != STYLE_FD)
		return;
	file = fd_file(thread, event_int(event, F_arg0));
	member->file = file ? g_intern_string(lasting_name(gatherer->name, file_key(file))) : NULL;
	member->on_disk = file && (S_ISREG(file->mode) || S_ISBLK(file->mode));
}

static void on_event(void *data, struct thread *thread, const struct event *event)
{
	struct gatherer *gatherer = data;

	if (event->type == EV_syscall_registers && thread)
		note_descriptor(gatherer, thread, event);
	else
		access_decode(gatherer->decoder, thread, event);
}

static enum blocking blocking_of(struct gatherer *gatherer, const struct syscall *syscall)
{
	static const struct call_set *sleeps, *waits, *transfers;
	u8 *blocking;

	if (!sleeps) {
		sleeps = call_set_parse(SLEEPS);
		waits = call_set_parse(WAITS);
		transfers = call_set_parse(TRANSFERS);
	}
	while (gatherer->blockings->len <= syscall->index)
		g_byte_array_append(gatherer->blockings, &(u8){ BLOCKING_UNSEEN }, 1);
	blocking = &gatherer->blockings->data[syscall->index];
	if (*blocking == BLOCKING_UNSEEN)
		*blocking = call_set_has(sleeps, syscall->name) ? BLOCKING_SLEEP :
			    call_set_has(waits, syscall->name) ? BLOCKING_WAIT :
			    call_set_has(transfers, syscall->name) ? BLOCKING_BY_FILE :
			    BLOCKING_OWN;
	return *blocking;
}

static void add_call(struct gatherer *gatherer, const struct member_state *member,
		     const struct call *call)
{
	struct call_sums *sums = entry_of(member->program->calls, call->syscall->name,
					  sizeof(*sums));
	const enum blocking blocking = blocking_of(gatherer, call->syscall);
	const u64 blocked = call->times.in[STATE_BLOCKED];
	u64 own = call->times.in[STATE_SYSCALL];

	if (!sums->count++) {
		sums->by_error = table_new();
		sums->by_file = table_new();
	}
	/* If a signal or the trace's end cut a sleep short, others decided its length. */
	if (blocking == BLOCKING_SLEEP && call->outcome == CALL_RETURNED && !call_error(call))
		sums->sleeping += blocked;
	else if (blocking == BLOCKING_OWN || (blocking == BLOCKING_BY_FILE && member->on_disk))
		own += blocked;
	else
		sums->waiting += blocked;
	sums->own += own;
	if (member->file)
		*(u64 *)entry_of(sums->by_file, member->file, sizeof(u64)) += own;
	if (!call_error(call))
		return;
	sums->errors++;
	*(u64 *)entry_of(sums->by_error, machine_error(gatherer->host->model->machine,
						       call_error(call)), sizeof(u64)) += 1;
}

static void on_call(void *data, struct thread *thread, const struct call *call)
{
	struct gatherer *gatherer = data;
	struct member_state *member = member_of(gatherer, thread);

	if (!member)
		return;
	if (call->entered && call->syscall &&
	    host_overlaps(gatherer->host, call->begin, call->begin))
		add_call(gatherer, member, call);
	if ((!call->entered || call->outcome == CALL_PENDING) && call->syscall &&
	    blocking_of(gatherer, call->syscall) == BLOCKING_SLEEP)
		member->program->slept_on += call->times.in[STATE_BLOCKED];
	member->file = NULL;
	member->on_disk = false;
}

GHashTable *programs_read(struct fleet *fleet)
{
	static const struct observer observer = {
		.event = on_event, .span = on_span, .call = on_call
	};
	GHashTable *programs = table_new();

	for_each_host(host, fleet) {
		struct gatherer *gatherer = g_new(struct gatherer, 1);

		*gatherer = (struct gatherer){
			.host = host,
			.programs = programs,
			.decoder = access_decoder_new(host->model, on_access, gatherer),
			.threads = g_array_new(false, true, sizeof(struct member_state)),
			.blockings = g_byte_array_new(),
			.name = g_string_new(NULL),
		};
		model_watch(host->model, &observer, gatherer);
	}
	fleet_read(fleet);
	return programs;
}
