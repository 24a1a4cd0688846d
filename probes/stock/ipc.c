// SPDX-License-Identifier: GPL-2.0
/* System V IPC. The multiplexer ipc() calls ksys_NAME(), which the syscall may have inlined. */
#include "call.h"
#include "lists.h"

#define IPC_CALL(name, site, ...)					\
	static void name##_finish(struct ltt_call *call, long ret)	\
	{								\
		const long *arg = call->values;				\
									\
		trace_##site(ret, __VA_ARGS__);				\
	}								\
									\
	static const struct ltt_call_type name##_type = {		\
		SITE(site), .finish = name##_finish			\
	};								\
									\
	static void on_##name(const unsigned long *args)		\
	{								\
		ltt_call_begin_with(&name##_type, args, 3);		\
	}

IPC_CALL(msgget, ipc_msg_create, arg[0], arg[1])
IPC_CALL(semget, ipc_sem_create, arg[0], arg[2], arg[1])
IPC_CALL(shmget, ipc_shm_create, arg[0], arg[2], arg[1])

#define IPC_HOOKS(name, parameters, site)				\
	PARAMS(LTT_SYSCALL_HOOK("sys_" #name, on_##name, SITE(site)),	\
	       { { "ksys_" #name }, parameters, .sites = SITE(site), .entry = on_##name })

struct ltt_hook ltt_ipc_hooks[] = {
	IPC_HOOKS(msgget, "int,int", ipc_msg_create),
	IPC_HOOKS(semget, "int,int,int", ipc_sem_create),
	IPC_HOOKS(shmget, "int,int,int", ipc_shm_create),
	{ }
};
