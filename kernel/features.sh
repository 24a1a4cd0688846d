# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# features.sh CC [FLAG...]
#
# Print a header that defines LTT_HAVE_NAME for each feature that this kernel
# has. Vendors backport, so a version number would not tell.
#
# A feature is there if its statement compiles, or its <header> exists. One run
# of the compiler tries them all: each poses as a file of the feature's name,
# which then appears in the messages about it.
set -e

features='
CAP_VAL		(void)current_cred()->cap_effective.val;
CPUS_GUARD	guard(cpus_read_lock)();
CT_RCU_WATCHING	(void)CT_RCU_WATCHING;
CT_STATE_IDLE	(void)CT_STATE_IDLE;
EXCEPTIONS_H	<trace/events/exceptions.h>
EXIT_GROUP_DEAD	trace_sched_process_exit(NULL, true);
FILELOCK_H	<linux/filelock.h>
FILE_LOCK_PID	(void)((struct file_lock *)current)->fl_pid;
FILE_USER_PATH	(void)file_user_path((struct file *)current);
FS_LOCK		spin_lock(&current->fs->lock);
FTRACE_ARGUMENT	(void)ftrace_regs_get_argument((struct ftrace_regs *)current, 0);
GET_FILE_RCU	(void)get_file_rcu(&current->mm->exe_file);
GUP_VMAS	(void)get_user_pages_remote(NULL, 0, 0, 0, NULL, NULL, NULL);
HRTIMER_SETUP	hrtimer_setup(NULL, NULL, 0, 0);
INODE_GET_MTIME	(void)inode_get_mtime((struct inode *)current);
HRTIMER_NOW_VALUE trace_hrtimer_expire_entry(NULL, 1);
NR_IRQS_CALL	(void)irq_get_nr_irqs();
NEWTASK_U64	check_trace_callback_type_task_newtask((void (*)(void *, struct task_struct *, u64))1);
RELAY_PADDING	(void)((struct rchan_callbacks *)current)->subbuf_start(NULL, NULL, NULL, 0);
SOCK_LENGTH	trace_sock_send_length(NULL, 0, 0);
TASK_THROTTLED	(void)current->throttled;
TRACEPOINT_SRCU_FAST guard(srcu_fast_notrace)(&tracepoint_srcu);
UNALIGNED_H	<linux/unaligned.h>
URING_BIND	(void)IORING_OP_BIND;
URING_CQE	trace_io_uring_complete(NULL, NULL, NULL);
URING_MULTISHOT	(void)IORING_OP_READ_MULTISHOT;
VM_FLAGS_MOD	vm_flags_mod(NULL, 0, 0);
URING_SUBMIT_REQ trace_io_uring_submit_req(NULL);
URING_TASK	(void)((struct io_kiocb *)current)->task;
URING_VECTORS	(void)IORING_OP_READV_FIXED;
VICTIM_TASK	trace_mark_victim(NULL, 0);
NOTHING		(void)ltt_no_such_name;
'

headers='linux/context_tracking_state.h linux/cpu.h linux/fs.h linux/fs_struct.h linux/ftrace.h
	linux/interrupt.h linux/io_uring_types.h linux/irqnr.h linux/mm.h linux/relay.h net/sock.h
	trace/events/io_uring.h trace/events/sched.h trace/events/sock.h trace/events/task.h
	trace/events/timer.h trace/events/oom.h'

messages=$({
	for header in $headers; do
		echo "#include <$header>"
	done
	printf '#if __has_include(<linux/filelock.h>)\n#include <linux/filelock.h>\n#endif\n'
	echo "$features" | sed -nE \
		-e 's/^(\w+)\s+(<.*)/#line 1 "LTT_HAVE_\1"\n#if !__has_include(\2)\n#error\n#endif/p; t' \
		-e 's/^(\w+)\s+(.*)/#line 1 "LTT_HAVE_\1"\nstatic inline void try_\1(void) { \2 }/p'
} | "$@" -fsyntax-only -x c - 2>&1) || true

# Had the compiler stopped early, every feature would seem to be there.
if ! echo "$messages" | grep -qw LTT_HAVE_NOTHING; then
	echo "$messages" >&2
	echo "ltt: the kernel's headers do not compile with $1" >&2
	exit 1
fi

echo "$features" | while read -r name _; do
	[ -z "$name" ] || echo "$messages" | grep -qw "LTT_HAVE_$name" ||
		echo "#define LTT_HAVE_$name 1"
done
