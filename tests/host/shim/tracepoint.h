/* SPDX-License-Identifier: GPL-2.0 */
/* Tracepoints. world.c defines them. */

#define TRACEPOINT_DEFAULT_PRIO	10

struct tracepoint {
	const char *name;
	void (*fire)(void);		/* with arguments from world_source */
	unsigned int count;
	struct host_probe {
		void *function, *data;
		int prio;
	} probes[8];
};

extern struct tracepoint *const __start_tracepoints[], *const __stop_tracepoints[];

int tracepoint_probe_register_prio(struct tracepoint *point, void *function, void *data, int prio);
void tracepoint_probe_unregister(struct tracepoint *point, void *function, void *data);
void host_visit_tracepoints(void (*visit)(struct tracepoint *, void *), void *data);
#define for_each_kernel_tracepoint	host_visit_tracepoints
#define tracepoint_synchronize_unregister()

#define TP_PROTO	PARAMS
#define TP_ARGS		PARAMS
#define __DO_TRACE(name, args, ...)	trace_##name(args)
#define DECLARE_TRACEPOINT(name)	extern struct tracepoint __tracepoint_##name
#define tracepoint_enabled(name)	(__tracepoint_##name.count)

#define TRACE_EVENT_FN(name, proto, args, ...)				\
	extern struct tracepoint __tracepoint_##name;			\
	typedef void probe_of_##name(void *data, proto);		\
	void check_trace_callback_type_##name(probe_of_##name probe);	\
	bool trace_##name##_enabled(void);				\
	void trace_##name(proto)

#define HOST_TRACEPOINT(name, proto, args) TRACE_EVENT_FN(name, PARAMS(proto), PARAMS(args));
#include "mainline.h"
#undef HOST_TRACEPOINT
