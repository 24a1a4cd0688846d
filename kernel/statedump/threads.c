// SPDX-License-Identifier: GPL-2.0
/* The state dump's walk over threads and interrupts. */
#include <linux/interrupt.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>
#include <linux/xarray.h>

#include "code.h"
#include "files.h"
#include "inspect.h"
#include "mounts.h"
#include "schema/identity.h"
#include "schema/labels.h"
#include "session/filter.h"
#include "threads.h"

struct thread_facts {
	pid_t ppid, vpid, files_tid, fs_tid;
	unsigned int state, abi;
	int syscall;
	u64 arg0, cgroup;
	const char *cgroup_path;
};

LTT_DUMP_EVENT(statedump_start,
	"A state dump begins",
	TP_PROTO(unsigned int cpus),
	ltt_int(u32, nr_cpus, cpus));

LTT_DUMP_EVENT(statedump_thread,
	"A thread; it shares descriptors with files_tid, and its directory with fs_tid",
	TP_PROTO(struct task_struct *task, const struct thread_facts *facts),
	ltt_int(s32, tid, task->pid),
	ltt_int(s32, pid, task->tgid),
	ltt_int(s32, ppid, facts->ppid),
	ltt_int(s32, vtid, ltt_task_vtid(task)),
	ltt_int(s32, vpid, facts->vpid),
	ltt_int(u32, uid, ltt_task_uid(task)),
	ltt_int(u64, cgroup, facts->cgroup),
	ltt_string(cgroup_path, facts->cgroup_path),
	ltt_comm(comm, task->comm),
	ltt_enum(u8, ltt_task_states, state, facts->state),
	ltt_int(u8, kernel_thread, ltt_task_in_kernel(task)),
	ltt_int(s32, syscall_id, facts->syscall),
	ltt_text(syscall, ltt_syscall_name(facts->abi, facts->syscall), LTT_NAME_SIZE),
	ltt_enum(u8, ltt_abis, abi, facts->abi),
	ltt_hex(u64, arg0, facts->syscall == -1 ? 0 : facts->arg0),
	ltt_int(s32, files_tid, facts->files_tid),
	ltt_int(s32, fs_tid, facts->fs_tid));

LTT_DUMP_EVENT(statedump_credentials,
	"The ids and capabilities of a process's first thread",
	TP_PROTO(struct task_struct *task, const struct ltt_credentials *ids),
	ltt_int(s32, tid, task->pid),
	ltt_int(s32, pid, task->tgid),
	LTT_CREDENTIALS(ids));

LTT_DUMP_EVENT(statedump_namespaces,
	"The namespaces of a process's first thread",
	TP_PROTO(struct task_struct *task, const struct ltt_namespaces *ids),
	ltt_int(s32, tid, task->pid),
	ltt_int(s32, pid, task->tgid),
	LTT_NAMESPACES(ids));

LTT_DUMP_EVENT(statedump_futex,
	"The thread before sleeps on a futex that holder_tid has to release; as lock_futex",
	TP_PROTO(struct task_struct *task, const struct ltt_holder *holder),
	LTT_FUTEX_HOLDER(task, holder));

LTT_DUMP_EVENT(statedump_irq,
	"An interrupt, and the names of its handlers",
	TP_PROTO(unsigned int irq, const char *name),
	ltt_int(s32, irq, irq),
	ltt_text(name, name, LTT_IRQ_NAME_SIZE));

LTT_DUMP_EVENT(statedump_end,
	"The state dump is whole",
	TP_PROTO(u32 threads, u64 descriptors),
	ltt_int(u32, threads, threads),
	ltt_int(u64, descriptors, descriptors));

struct ltt_event *const ltt_dump_thread_events[] = {
	&ltt_event_statedump_start,
	&ltt_event_statedump_thread,
	&ltt_event_statedump_credentials,
	&ltt_event_statedump_namespaces,
	&ltt_event_statedump_futex,
	&ltt_event_statedump_irq,
	&ltt_event_statedump_end,
	NULL
};

/*
 * What threads may share is dumped once, with the first of them. It is known
 * by its address alone, and never followed.
 */
struct shared {
	size_t offset;			/* of the pointer in struct task_struct */
	int (*dump)(struct ltt_dump *dump, struct task_struct *task);
	struct xarray owners;		/* address -> tgid * PID_MAX_LIMIT + tid */
};

enum { SHARED_FILES, SHARED_FS, SHARED_PROCESS, NR_SHARED };

static unsigned long address_of(const struct shared *shared, struct task_struct *task)
{
	return READ_ONCE(*(unsigned long *)((void *)task + shared->offset)) / sizeof(long);
}

/* The thread that this was dumped with, @task if none yet, or 0 if @task has none. */
static pid_t owner_of(struct shared *shared, struct task_struct *task)
{
	unsigned long address = address_of(shared, task), ids;
	void *entry = xa_load(&shared->owners, address);
	struct task_struct *owner;

	if (!address)
		return 0;
	if (!entry)
		return task->pid;

	/* The memory may have been freed since, and be another's now. */
	ids = xa_to_value(entry);
	if (ids / PID_MAX_LIMIT == task->tgid)
		return ids % PID_MAX_LIMIT;
	guard(rcu)();
	owner = pid_task(find_pid_ns(ids % PID_MAX_LIMIT, &init_pid_ns), PIDTYPE_PID);
	return owner && address_of(shared, owner) == address ? owner->pid : task->pid;
}

static int dump_shared(struct ltt_dump *dump, struct shared *shared, struct task_struct *task)
{
	unsigned long ids = (unsigned long)task->tgid * PID_MAX_LIMIT + task->pid;
	unsigned long address = address_of(shared, task);
	int err = shared->dump(dump, task);

	/* It is exiting. The next thread that shares this will start afresh. */
	if (err == -ESRCH)
		return 0;
	return err ?: xa_err(xa_store(&shared->owners, address, xa_mk_value(ids), GFP_KERNEL));
}

static int dump_process(struct ltt_dump *dump, struct task_struct *task)
{
	int err = ltt_dump_make_room(dump);
	struct ltt_credentials credentials;
	struct ltt_namespaces namespaces;

	if (err)
		return err;
	ltt_credentials_read(&credentials, task);
	ltt_dump_write(dump, statedump_credentials, task, &credentials);
	task_lock(task);
	if (ltt_namespaces_read(&namespaces, task))
		ltt_dump_write(dump, statedump_namespaces, task, &namespaces);
	task_unlock(task);
	return ltt_dump_exe(dump, task) ?: ltt_dump_mappings(dump, task) ?:
	       ltt_dump_code(dump, task);
}

static void find_cgroup(struct ltt_dump *dump, struct task_struct *task,
			struct thread_facts *facts)
{
	facts->cgroup_path = "";
#ifdef CONFIG_CGROUPS
	struct cgroup *cgroup = ltt_task_cgroup2(task);

	facts->cgroup = cgroup_id(cgroup);
	if (cgroup_path(cgroup, dump->path, sizeof(dump->path)) > 0)
		facts->cgroup_path = dump->path;
#endif
}

static int dump_thread(struct ltt_dump *dump, struct shared *shared, struct task_struct *task)
{
	struct thread_facts facts = { };
	pid_t owners[NR_SHARED];
	struct ltt_holder holder;
	unsigned long switches;
	bool held;
	int i, err;

	err = ltt_dump_make_room(dump);
	if (err)
		return err;
	for (i = 0; i < NR_SHARED; i++)
		owners[i] = owner_of(&shared[i], task);
	facts.files_tid = owners[SHARED_FILES];
	facts.fs_tid = owners[SHARED_FS];

	switches = READ_ONCE(task->nvcsw);
	facts.syscall = ltt_task_syscall(task, &facts.arg0);
	facts.abi = ltt_syscall_abi(task, facts.syscall);
	facts.arg0 &= ltt_syscall_register_mask(facts.abi);
	held = facts.syscall >= 0 && ltt_dump_wants(dump, statedump_futex) &&
	       ltt_task_futex(task, &holder);

	scoped_guard(rcu) {
		if (pid_alive(task)) {
			facts.ppid = rcu_dereference(task->real_parent)->tgid;
			facts.vpid = ltt_task_vtid(task->group_leader);
		}
		find_cgroup(dump, task, &facts);

		/* Last and unbroken, as these are the facts that change fastest. */
		guard(preempt)();
		facts.state = task_state_index(task);
		if (!facts.state || READ_ONCE(task->nvcsw) != switches)
			facts.syscall = -1;
		ltt_dump_write(dump, statedump_thread, task, &facts);
		if (held && facts.syscall >= 0)
			ltt_dump_write(dump, statedump_futex, task, &holder);
	}

	for (i = 0; i < NR_SHARED && !err; i++)
		if (owners[i] == task->pid)
			err = dump_shared(dump, &shared[i], task);
	return err;
}

/* By id and not along the task list, which would have to stay locked. */
static struct task_struct *get_next_thread(struct ltt_dump *dump, int *tid)
{
	const struct ltt_filter *filter = dump->stream.filter;
	struct task_struct *task;
	struct pid *pid;

	guard(rcu)();
	while ((pid = find_ge_pid(*tid + 1, &init_pid_ns))) {
		*tid = pid_nr(pid);
		task = pid_task(pid, PIDTYPE_PID);
		if (task && (!filter || ltt_filter_passes(filter, task)))
			return get_task_struct(task);
	}
	return NULL;
}

/* Returns their number. */
static int dump_threads(struct ltt_dump *dump)
{
	struct shared shared[NR_SHARED] = {
		[SHARED_FILES] = { offsetof(struct task_struct, files), ltt_dump_descriptors },
		[SHARED_FS] = { offsetof(struct task_struct, fs), ltt_dump_directories },
		[SHARED_PROCESS] = { offsetof(struct task_struct, signal), dump_process },
	};
	int tid = 0, count = 0, err = 0, i;
	struct task_struct *task;

	for (i = 0; i < NR_SHARED; i++)
		xa_init(&shared[i].owners);
	while (!err && (task = get_next_thread(dump, &tid))) {
		err = dump_thread(dump, shared, task);
		put_task_struct(task);
		count++;
	}
	for (i = 0; i < NR_SHARED; i++)
		xa_destroy(&shared[i].owners);
	return err ?: count;
}

static int dump_irqs(struct ltt_dump *dump)
{
	char name[LTT_IRQ_NAME_SIZE];
	int irq, err;

	for (irq = 0; irq < irq_get_nr_irqs(); irq++) {
		if (!ltt_irq_name(irq, name))
			continue;
		err = ltt_dump_make_room(dump);
		if (err)
			return err;
		ltt_dump_write(dump, statedump_irq, irq, name);
	}
	return 0;
}

int ltt_dump_system(struct ltt_dump *dump)
{
	int threads, err;

	ltt_dump_write(dump, statedump_start, nr_cpu_ids);
	/* The mounts come first, since the places of files are read by them. */
	threads = ltt_dump_mounts(dump) ?: dump_threads(dump);
	if (threads < 0)
		return threads;
	err = dump_irqs(dump) ?: ltt_dump_symbols(dump) ?: ltt_dump_make_room(dump);
	if (!err)
		ltt_dump_write(dump, statedump_end, threads, dump->descriptors);
	return err;
}
