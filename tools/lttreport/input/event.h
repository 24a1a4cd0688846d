/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An event, as everything above the reader sees it: plain bytes, and a class that
 * says where each field is. Names of events and fields are looked up once for each
 * class, so reading a field costs an index.
 *
 * A string or an array moves all that follows it. So the bytes are cut into segments,
 * each of which ends with such a member, and a member's offset is within its segment.
 */
#ifndef LTTREPORT_EVENT_H
#define LTTREPORT_EVENT_H

#include "syscall.h"

/* The events that have a meaning here. LTTng's are mapped onto them. */
#define EVENT_TYPES(X)							\
	X(kernel_arch_syscall_entry) X(kernel_arch_syscall_exit)	\
	X(syscall_args) X(syscall_registers)				\
	X(kernel_trap_entry) X(kernel_trap_exit)			\
	X(kernel_page_fault_entry) X(kernel_page_fault_exit)		\
	X(kernel_irq_entry) X(kernel_irq_exit)				\
	X(kernel_user_return_entry) X(kernel_user_return_exit)		\
	X(kernel_user_tick) X(irq_handler_entry) X(irq_handler_exit)	\
	X(block_rq_issue) X(block_rq_complete)				\
	X(lock_futex) X(lock_kernel) X(lock_flock) X(lock_posix)	\
	X(throttle_switch) X(throttle_wakeup) X(code_exec) X(code_mmap)	\
	X(stack_sample) X(stack_switch) X(stack_call) X(stack_symbol)	\
	X(softirq_raise) X(softirq_entry) X(softirq_exit)		\
	X(sched_switch) X(sched_waking) X(sched_wakeup)			\
	X(sched_wakeup_new) X(sched_process_fork) X(sched_process_exec)	\
	X(sched_process_exit) X(task_rename)				\
	X(task_credentials) X(exec_credentials) X(task_namespaces)	\
	X(task_root) X(module_load) X(oom_victim)			\
	X(signal_generate) X(signal_deliver) X(signal_fault)		\
	X(cgroup_mkdir) X(cgroup_attach_task) X(ltt_filter) X(ltt_mark)	\
	X(statedump_start) X(statedump_thread) X(statedump_fd)		\
	X(statedump_cwd) X(statedump_exe) X(statedump_root)		\
	X(statedump_place) X(statedump_mount) X(statedump_socket)	\
	X(statedump_credentials) X(statedump_namespaces)		\
	X(statedump_code) X(statedump_symbol) X(statedump_futex)	\
	X(statedump_mapping) X(statedump_end)				\
	X(fs_place) X(fs_resolved) X(fs_exec_file) X(fs_mount)		\
	X(fs_attach) X(fs_detach) X(fs_aio_submit) X(fs_aio_complete)	\
	X(fs_open) X(fs_fd_install) X(fs_close) X(fs_close_range)	\
	X(fs_unshare) X(fs_dup) X(fs_pipe) X(fs_read) X(fs_write)	\
	X(fs_sendfile) X(fs_splice) X(fs_uring_read) X(fs_uring_write)	\
	X(fs_lookup) X(fs_stat) X(fs_access) X(fs_unlink) X(fs_rmdir)	\
	X(fs_mkdir) X(fs_rename) X(fs_link) X(fs_symlink) X(fs_chmod)	\
	X(fs_chown) X(fs_truncate) X(fs_chdir) X(fs_exec) X(mm_mmap)	\
	X(net_socket) X(net_socketpair) X(net_bind) X(net_connect)	\
	X(net_listen) X(net_accept) X(net_send) X(net_recv)		\
	X(net_endpoints) X(net_connect_result) X(net_send_to)		\
	X(net_recv_from)						\
	X(ipc_msg_create) X(ipc_sem_create) X(ipc_shm_create)

#define EVENT_FIELDS(X)							\
	X(abi) X(address) X(arg0) X(arg1) X(arg2) X(arg3) X(arg4)	\
	X(arg5) X(argc) X(argv) X(argv_truncated) X(backlog) X(cap_effective)	\
	X(cap_permitted) X(cgroup) X(cgroup_ns) X(cgroup_path)		\
	X(child_pid) X(child_tid) X(child_vtid) X(clone_flags) X(code)	\
	X(comm) X(core_dumped) X(count) X(cwd) X(deleted) X(dev)	\
	X(dirfd) X(egid) X(euid) X(exit_code) X(family) X(fd) X(fd0)	\
	X(fd1) X(file_table_address) X(filename) X(files) X(files_tid)	\
	X(first) X(flags) X(fs_path) X(fs_tid) X(fs_type) X(fsgid)	\
	X(fsuid) X(gid) X(group) X(hierarchy) X(host) X(id) X(in_fd)	\
	X(ino) X(ip) X(ipc_ns) X(irq) X(kernel_thread) X(key) X(last)	\
	X(length) X(listen_ino) X(loader) X(local_port) X(mnt_ns)	\
	X(mode) X(name) X(net_ns) X(new_comm) X(new_dirfd) X(new_name)	\
	X(next_comm) X(next_pid) X(next_prio) X(next_tid) X(nsems)	\
	X(offset) X(old_comm) X(old_dirfd) X(old_fd) X(old_name)	\
	X(old_tid) X(out_fd) X(owner) X(parent_id) X(parent_pid)	\
	X(parent_tid) X(passes) X(peer_address) X(peer_ino)		\
	X(peer_port) X(pid) X(pid_for_children_ns) X(pid_ns) X(port)	\
	X(ppid) X(prev_comm) X(prev_pid) X(prev_prio) X(prev_state)	\
	X(prev_tid) X(prot) X(protocol) X(read_fd) X(result) X(ret)	\
	X(sender_pid) X(sender_tid) X(sgid) X(sig) X(signal) X(size)	\
	X(source) X(state) X(suid) X(syscall) X(syscall_id) X(target)	\
	X(target_cpu) X(text) X(tid) X(time_ns) X(type) X(uid) X(user)	\
	X(user_ns) X(uts_ns) X(vec) X(vtid) X(waker_tid) X(write)	\
	X(write_fd) X(op) X(sector) X(build_id) X(code_kib) X(image)	\
	X(mtime) X(kernel) X(kernel_cut) X(registers) X(skipped)	\
	X(words) X(holder_pid) X(holder_tid) X(kind) X(queued)	\
	X(timed) X(kernel_length)

#define EVENT_TYPE_ID(name)	EV_##name,
#define EVENT_FIELD_ID(name)	F_##name,

enum event_type {
	EV_OTHER,
	/* From an index, which leaves out most switches: event.tid is running by now. */
	EV_RESUME,
	/* From the reader: one of ltt's packets began just as the last one ended. */
	EV_PACKET,
	/* Also from it: nothing is known of the CPU between these two. */
	EV_GAP_BEGIN,
	EV_GAP_END,
	EVENT_TYPES(EVENT_TYPE_ID)
	NR_EVENT_TYPES
};

enum field { EVENT_FIELDS(EVENT_FIELD_ID) NR_FIELDS };

/* What sched_switch or the state dump says of a thread. */
enum task_state {
	TASK_RUNNABLE,
	TASK_ASLEEP,
	TASK_STOPPED,
	TASK_DEAD,
	TASK_DEAD_IF_EXITING,	/* LTTng's number depends on the kernel's version */
};

#define TID_UNKNOWN	(-1)
#define CPU_NONE	G_MAXUINT	/* of the events in ltt's state dump */

#define MAX_SEGMENTS	12

enum member_kind {
	MEMBER_ABSENT,
	MEMBER_SIGNED,
	MEMBER_UNSIGNED,
	MEMBER_CHARS,		/* of a fixed number, which end at a NUL if there is one */
	MEMBER_STRING,
	MEMBER_ARRAY,
	MEMBER_OPAQUE,		/* of a type that we do not read; it has no bytes */
};

/* How to read a member. */
struct slot {
	u8 kind;
	u8 segment;
	u8 spare;		/* the bits that a number lacks to have 64 */
	u8 index;		/* in the class's members */
	u32 end;		/* of its bytes; a string's or an array's start */
};

/* A name for the numbers from @first to @last. */
struct label {
	s64 first, last;
	const char *name;
};

struct member {
	const char *name;	/* interned; NULL if it is not to be shown */
	enum member_kind kind;
	unsigned int size;	/* in bytes, of a number, of MEMBER_CHARS or of an element */
	unsigned int base;	/* in which to show a number */
	GArray *labels;		/* or NULL */
	enum member_kind element;	/* of an array */
	struct slot count;		/* the number that is its length */
	struct slot slot;
};

#define SYSCALL_CACHE_SIZE	1024

struct event_class {
	const char *name;	/* interned */
	enum event_type type;
	u16 id;			/* in one of ltt's traces */
	bool big_endian;
	u8 nr_segments;
	u32 sizes[MAX_SEGMENTS];	/* without the string or array at the end of each */
	u8 ends[MAX_SEGMENTS];		/* the index of that member */
	struct slot tid, pid;		/* in the context */
	struct slot slots[NR_FIELDS];

	GArray *members;
	unsigned int nr_context;	/* the first members, which are no part of the payload */
	enum task_state (*task_state)(enum field field, s64 value);

	const char *abi;		/* of a syscall that names none */
	const struct syscall *syscall;	/* if the class stands for just one */
	struct syscall_cache {
		u64 key;
		const struct syscall *syscall;
	} *syscalls;			/* else, if it has a syscall_id */
};

/* It lasts until the next event is read. */
struct event {
	enum event_type type;
	unsigned int cpu;
	u64 time;		/* ns, by the trace's clock */
	int tid;		/* from the event's context, or the packet's start */
	int pid;		/* from its context; TID_UNKNOWN if that has none */
	u64 lost;		/* in the gap that this ends */
	const char *name;
	const struct event_class *class;
	/* A number is read as the 8 bytes that end with it, so 7 before these must exist. */
	const u8 *segments[MAX_SEGMENTS];
};

static inline bool event_is_dump(const struct event *event)
{
	return event->type >= EV_statedump_start && event->type <= EV_statedump_end;
}

static __always_inline bool slot_is_number(struct slot slot)
{
	return slot.kind == MEMBER_SIGNED || slot.kind == MEMBER_UNSIGNED;
}

static __always_inline s64 number_ending_at(const u8 *end, unsigned int spare, bool is_signed,
					     bool big_endian)
{
	u64 bits;

	memcpy(&bits, end - sizeof(bits), sizeof(bits));
	bits = big_endian ? GUINT64_FROM_BE(bits) << spare : GUINT64_FROM_LE(bits);
	return is_signed ? (s64)bits >> spare : (s64)(bits >> spare);
}

static __always_inline s64 event_number(const struct event *event, const struct slot *slot,
					 s64 otherwise)
{
	if (!slot_is_number(*slot))
		return otherwise;
	return number_ending_at(event->segments[slot->segment] + slot->end, slot->spare,
				slot->kind == MEMBER_SIGNED, event->class->big_endian);
}

const char *event_text(const struct event *event, const struct slot *slot);

/* A field that the event lacks reads as @otherwise, 0, "" or NULL. */
static __always_inline s64 event_int_or(const struct event *event, enum field field,
					 s64 otherwise)
{
	return event_number(event, &event->class->slots[field], otherwise);
}

static __always_inline s64 event_int(const struct event *event, enum field field)
{
	return event_int_or(event, field, 0);
}

static inline const char *event_string(const struct event *event, enum field field)
{
	return event_text(event, &event->class->slots[field]);
}

static inline bool event_has(const struct event *event, enum field field)
{
	return event->class->slots[field].kind != MEMBER_ABSENT;
}

const char *event_label(const struct event *event, enum field field);
/* A copy, for g_strfreev(). */
char **event_strings(const struct event *event, enum field field);
/* Copies at most @room numbers of an array, and returns how many. */
unsigned int event_numbers(const struct event *event, enum field field, u64 *numbers,
			   unsigned int room);

static inline enum task_state event_task_state(const struct event *event, enum field field)
{
	return event->class->task_state(field, event_int(event, field));
}

const struct syscall *event_syscall_slow(const struct event *event, u64 key);

/* Of an entry, of a thread in the dump, or of LTTng's exit; else NULL. */
static __always_inline const struct syscall *event_syscall(const struct event *event)
{
	const struct syscall_cache *known = event->class->syscalls;
	u64 key;

	if (!known)
		return event->class->syscall;
	key = (u32)event_int(event, F_syscall_id) + ((u64)event_int(event, F_abi) << 32);
	known += key % SYSCALL_CACHE_SIZE;
	if (known->syscall && known->key == key)
		return known->syscall;
	return event_syscall_slow(event, key);
}

static inline const struct member *class_member(const struct event_class *class,
						unsigned int index)
{
	return &g_array_index(class->members, struct member, index);
}

const char *event_type_name(enum event_type type);
/* By ltt's name for it; EV_OTHER if it has no meaning here. */
enum event_type event_type_find(const char *name);

/* For the readers. The states of tasks are ltt's, unless they set task_state. */
struct event_class *event_class_new(const char *name, enum event_type type, const char *abi,
				    bool big_endian);
/*
 * These add a member after all the others, and return false if there is no room.
 * The context comes first. @field is ltt's name for the member, or NULL.
 */
bool event_class_add_context(struct event_class *class, const struct member *member);
bool event_class_add(struct event_class *class, const struct member *member, const char *field);
void event_class_free(void *data);

/* Fills in the rest of @event, whose segments have been set. */
static __always_inline void event_set_class(struct event *event, const struct event_class *class)
{
	event->type = class->type;
	event->name = class->name;
	event->class = class;
	event->tid = TID_UNKNOWN;
	event->pid = TID_UNKNOWN;
	if (class->nr_context) {
		event->tid = event_number(event, &class->tid, TID_UNKNOWN);
		event->pid = event_number(event, &class->pid, TID_UNKNOWN);
	}
}

#endif /* LTTREPORT_EVENT_H */
