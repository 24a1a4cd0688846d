/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An event, as everything above the reader sees it. Names of events and fields
 * are looked up once for each class, so reading a field costs an index.
 */
#ifndef LTTREPORT_EVENT_H
#define LTTREPORT_EVENT_H

#include "util.h"

/* The events that have a meaning here. LTTng's are mapped onto them. */
#define EVENT_TYPES(X)							\
	X(kernel_arch_syscall_entry) X(kernel_arch_syscall_exit)	\
	X(syscall_args) X(kernel_trap_entry) X(kernel_trap_exit)	\
	X(kernel_page_fault_entry) X(kernel_page_fault_exit)		\
	X(kernel_irq_entry) X(kernel_irq_exit)				\
	X(kernel_user_return_entry) X(kernel_user_return_exit)		\
	X(irq_handler_entry) X(irq_handler_exit)			\
	X(softirq_raise) X(softirq_entry) X(softirq_exit)		\
	X(sched_switch) X(sched_waking) X(sched_wakeup)			\
	X(sched_wakeup_new) X(sched_process_fork) X(sched_process_exec)	\
	X(sched_process_exit) X(task_rename)				\
	X(signal_generate) X(signal_deliver)				\
	X(cgroup_mkdir) X(cgroup_attach_task) X(ltt_filter) X(ltt_mark)	\
	X(statedump_start) X(statedump_thread) X(statedump_fd)		\
	X(statedump_cwd) X(statedump_exe) X(statedump_end)		\
	X(fs_open) X(fs_fd_install) X(fs_close) X(fs_close_range)	\
	X(fs_unshare) X(fs_dup) X(fs_pipe) X(fs_read) X(fs_write)	\
	X(fs_sendfile) X(fs_splice) X(fs_uring_read) X(fs_uring_write)	\
	X(fs_lookup) X(fs_stat) X(fs_access) X(fs_unlink) X(fs_rmdir)	\
	X(fs_mkdir) X(fs_rename) X(fs_link) X(fs_symlink) X(fs_chmod)	\
	X(fs_chown) X(fs_truncate) X(fs_chdir) X(fs_exec) X(mm_mmap)	\
	X(net_socket) X(net_socketpair) X(net_bind) X(net_connect)	\
	X(net_listen) X(net_accept) X(net_send) X(net_recv)		\
	X(ipc_msg_create) X(ipc_sem_create) X(ipc_shm_create)

#define EVENT_FIELDS(X)							\
	X(abi) X(address) X(arg0) X(argv) X(argv_truncated) X(backlog)	\
	X(cgroup) X(cgroup_path) X(child_pid) X(child_tid)		\
	X(clone_flags) X(code) X(comm) X(core_dumped) X(count) X(cwd)	\
	X(dev) X(dirfd) X(exit_code) X(family) X(fd) X(fd0) X(fd1)	\
	X(file_table_address) X(filename) X(files) X(files_tid)		\
	X(first) X(flags) X(fs_tid)					\
	X(group) X(hierarchy) X(id) X(in_fd) X(ino) X(irq)		\
	X(kernel_thread) X(key) X(last) X(length) X(listen_ino) X(mode)	\
	X(name) X(new_comm) X(new_dirfd) X(new_name) X(next_comm)	\
	X(next_pid) X(next_prio) X(next_tid) X(nsems) X(offset)		\
	X(old_comm) X(old_dirfd) X(old_fd) X(old_name) X(old_tid)	\
	X(out_fd) X(owner) X(parent_pid) X(parent_tid) X(passes) X(pid)	\
	X(port) X(ppid) X(prev_comm) X(prev_pid) X(prev_prio)		\
	X(prev_state) X(prev_tid) X(prot) X(protocol) X(read_fd)	\
	X(result) X(ret) X(sender_pid) X(sender_tid) X(sig) X(signal)	\
	X(size) X(state) X(syscall) X(syscall_id) X(target)		\
	X(target_cpu) X(text) X(tid) X(type) X(vec) X(waker_tid)	\
	X(write_fd)

#define EVENT_TYPE_ID(name)	EV_##name,
#define EVENT_FIELD_ID(name)	F_##name,

enum event_type {
	EV_OTHER,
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

enum dialect {
	DIALECT_LTT,
	DIALECT_LTTNG,
	DIALECT_BRIDGE,		/* LTTng with our syscall pair, beside which its own is ignored */
};

#define TID_UNKNOWN	(-1)
#define CPU_NONE	G_MAXUINT	/* of the events in ltt's state dump */

/* There is one of these for each name in each ABI, and it is never freed. */
struct syscall {
	const char *name;
	const char *abi;
	unsigned int index;	/* small, for reports to index arrays with */
	bool has_result;	/* sigreturn gives back a register instead */
	bool gives_address;
	bool multiplexes;	/* its first argument chooses among several calls */
};

struct bt_event;
struct bt_event_class;
struct bt_field;
struct event_class;

/* Its strings last until the next event is read. */
struct event {
	enum event_type type;
	u64 time;		/* ns, by the trace's clock */
	unsigned int cpu;
	int tid;		/* from the event's context, or the packet's start */
	int pid;		/* from its context; TID_UNKNOWN if that has none */
	u64 lost;		/* in the gap that this ends */
	const char *name;
	struct event_class *class;
	const struct bt_field *payload;
};

static inline bool event_is_dump(const struct event *event)
{
	return event->type >= EV_statedump_start && event->type <= EV_statedump_end;
}

/* A field that the event lacks reads as @otherwise, 0, "" or NULL. */
s64 event_int_or(const struct event *event, enum field field, s64 otherwise);
s64 event_int(const struct event *event, enum field field);
const char *event_string(const struct event *event, enum field field);
const char *event_label(const struct event *event, enum field field);
char **event_strings(const struct event *event, enum field field);
bool event_has(const struct event *event, enum field field);

enum task_state event_task_state(const struct event *event, enum field field);
/* Of an entry, of a thread in the dump, or of LTTng's exit; else NULL. */
const struct syscall *event_syscall(const struct event *event);
/* Appends "name=value, ..." for every field, in the base that the trace gives. */
void event_format(GString *out, const struct event *event);

const char *event_type_name(enum event_type type);
enum event_type event_type_find(const char *name, enum dialect dialect);

/* For the reader. @abi is that of a syscall that names none. */
struct event_class *event_class_new(const struct bt_event_class *source, enum dialect dialect,
				    const char *abi);
void event_class_free(void *class);
void event_load(struct event *event, struct event_class *class,
		const struct bt_event *source);

#endif /* LTTREPORT_EVENT_H */
