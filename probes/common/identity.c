// SPDX-License-Identifier: GPL-2.0
/*
 * A thread's credentials, namespaces and root. No kernel has tracepoints for their
 * changes, so they are read at the exit of each call that can change them.
 */
#include <linux/binfmts.h>
#include <linux/fs_struct.h>
#include <linux/mm.h>
#include <trace/events/sched.h>

#include "fs/mounts.h"
#include "fs/path.h"
#include "identity.h"
#include "pair.h"
#include "schema/identity.h"

/* It changes them only for the new thread, and only if it was asked to. */
#define IN_CHILD	BIT(7)

bool ltt_identity_calls[LTT_IDENTITY_FOLD] __ro_after_init;

static u8 changes[LTT_NR_ABIS][LTT_SYSCALL_SLOTS] __ro_after_init;

struct changing_call {
	const char *prefix;
	u8 changes;
};

static u8 __init changes_of(const char *name)
{
	static const struct changing_call calls[] __initconst = {
		{ "setuid", LTT_BUNDLED_CREDENTIALS }, { "setgid", LTT_BUNDLED_CREDENTIALS },
		{ "setre", LTT_BUNDLED_CREDENTIALS }, { "setfs", LTT_BUNDLED_CREDENTIALS },
		{ "capset", LTT_BUNDLED_CREDENTIALS },
		{ "chroot", LTT_BUNDLED_ROOT }, { "fchroot", LTT_BUNDLED_ROOT },
		{ "pivot_root", LTT_BUNDLED_ROOT },
		{ "setns", LTT_BUNDLED_IDENTITY }, { "unshare", LTT_BUNDLED_IDENTITY },
		{ "clone", LTT_BUNDLED_IDENTITY | IN_CHILD },
		{ "fork", LTT_BUNDLED_IDENTITY | IN_CHILD },
		{ "vfork", LTT_BUNDLED_IDENTITY | IN_CHILD },
	};

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++)
		if (!strncmp(name, calls[i].prefix, strlen(calls[i].prefix)))
			return calls[i].changes;
	return 0;
}

void __init ltt_identity_init(void)
{
	const struct ltt_label *call;

	for (unsigned int abi = 0; abi < LTT_NR_ABIS; abi++) {
		for (call = ltt_syscalls[abi]; call->name; call++) {
			if (!changes_of(call->name))
				continue;
			changes[abi][ltt_syscall_slot(abi, call->value)] = changes_of(call->name);
			ltt_identity_calls[call->value % LTT_IDENTITY_FOLD] = true;
		}
	}
}

static u32 may_have_changed(long ret)
{
	const int id = ltt_current_syscall(current_pt_regs());
	const unsigned int abi = ltt_syscall_abi(current, id), slot = ltt_syscall_slot(abi, id);
	u32 found;

	if (IS_ERR_VALUE(ret) || slot >= LTT_SYSCALL_SLOTS)
		return 0;
	found = changes[abi][array_index_nospec(slot, LTT_SYSCALL_SLOTS)];
	return found & IN_CHILD && (ret || !ltt_namespaces_are_new()) ? 0 : found;
}

LTT_RARE_RECORD(task_credentials, TP_PROTO(const struct ltt_credentials *ids), LTT_CREDENTIALS(ids))
LTT_RARE_RECORD(exec_credentials, TP_PROTO(const struct ltt_credentials *ids), LTT_CREDENTIALS(ids))
LTT_RARE_RECORD(task_namespaces, TP_PROTO(const struct ltt_namespaces *ids), LTT_NAMESPACES(ids))
LTT_RARE_RECORD(task_root, TP_PROTO(const struct ltt_place *place), LTT_FS_PLACE(place))

/* A filter on syscalls does not hide these, as the calls that it keeps depend on them. */
#define write_own(event, data, value)					\
	do {								\
		guard(irqsave)();					\
		struct ltt_stream *stream = ltt_this_stream(data);	\
		const bool filtered = stream->filter;			\
									\
		if (LTT_SCOPE_TASK)					\
			ltt_write(event, stream, value);		\
	} while (0)

static noinline void write_root(void *data)
{
	struct ltt_place place = { .fs_type = "", .fs_path = "" };
	struct ltt_path buffer = { };
	struct path root;

	guard(rcu)();
	/* Should another thread change the root, RCU keeps the memory of the old one. */
	root = data_race(current->fs->root);
	place.host = ltt_root_is_hosts(&root);
	/* It may take a spinlock, which on PREEMPT_RT sleeps, and a probe must not. */
	if (!IS_ENABLED(CONFIG_PREEMPT_RT))
		ltt_place_get(&place, &buffer, root.dentry);
	write_own(task_root, data, &place);
	ltt_path_put(&buffer);
}

noinline void ltt_identity_write(void *data, long ret, u32 wanted)
{
	struct ltt_credentials credentials;
	struct ltt_namespaces namespaces;

	wanted &= may_have_changed(ret);
	if (wanted & LTT_BUNDLED_CREDENTIALS) {
		ltt_credentials_read(&credentials, current);
		write_own(task_credentials, data, &credentials);
	}
	if (wanted & LTT_BUNDLED_NAMESPACES && ltt_namespaces_read(&namespaces, current))
		write_own(task_namespaces, data, &namespaces);
	if (wanted & LTT_BUNDLED_ROOT)
		write_root(data);
}

#define IDENTITY_EVENT(event, bit, description)				\
	static void probe_##event(void *data, long ret)			\
	{								\
		if (ltt_identity_may_change())				\
			ltt_identity_write(data, ret, bit);		\
	}								\
									\
	LTT_DEFINE_EVENT(event, LTT_EVENT_DEFAULT, description,		\
			 .tracepoint_name = "kernel_arch_syscall_exit",	\
			 .probe = ltt_probe_for(kernel_arch_syscall_exit, probe_##event), \
			 .member = (bit))

IDENTITY_EVENT(task_credentials, LTT_BUNDLED_CREDENTIALS,
	       "The thread's ids and capabilities, after a call that may have changed them");
IDENTITY_EVENT(task_namespaces, LTT_BUNDLED_NAMESPACES,
	       "The thread's namespaces, after a call that may have changed them");
IDENTITY_EVENT(task_root, LTT_BUNDLED_ROOT,
	       "The thread's root directory, after a call that may have changed it");

static void probe_exec_credentials(void *data, struct task_struct *task, pid_t old_tid,
				   struct linux_binprm *bprm)
{
	struct ltt_credentials credentials;

	ltt_credentials_read(&credentials, task);
	write_own(exec_credentials, data, &credentials);
}

LTT_DEFINE_EVENT(exec_credentials, LTT_EVENT_DEFAULT,
	"The ids and capabilities that a new program begins with",
	.tracepoint_name = "sched_process_exec",
	.probe = ltt_probe_for(sched_process_exec, probe_exec_credentials));

/* These come before the exit of the call, so they must come before it in the catalog. */
struct ltt_event *const ltt_identity_events[] = {
	&ltt_event_task_credentials,
	&ltt_event_task_namespaces,
	&ltt_event_task_root,
	NULL
};

struct ltt_event *const ltt_exec_identity_events[] = {
	&ltt_event_exec_credentials,
	NULL
};
