// SPDX-License-Identifier: GPL-2.0
/* Works out from a call's name, registers and result what it did to which file. */
#include "descriptors.h"
#include "effects.h"

/* The direction bits of an ioctl's number differ among machines. These are the rest. */
#define IOCTL_IDENTITY		0x1fffffff
#define IOCTL_CLONE		0x49409
#define IOCTL_CLONE_RANGE	0x20940d

enum effect {
	EFFECT_UNKNOWN, EFFECT_NONE, EFFECT_CREATES, EFFECT_ALLOCATES, EFFECT_READS_LINK,
	EFFECT_SETS_ATTRIBUTES, EFFECT_VMSPLICE, EFFECT_IOCTL, EFFECT_PROTECTS, EFFECT_UNMAPS,
	EFFECT_REMAPS,
};

/* A part of a file that a process has mapped as shared. */
struct mapping {
	u64 start, end;
	const char *name;	/* interned */
};

struct effects {
	const struct model *model;
	void (*handle)(void *data, const struct access *access);
	void *data;
	GByteArray *by_syscall;
	GHashTable *mappings;	/* by pid: a tree of those that do not overlap */
};

struct effects *effects_new(const struct model *model,
			    void (*handle)(void *, const struct access *), void *data)
{
	struct effects *effects = g_new(struct effects, 1);

	*effects = (struct effects){
		model, handle, data, g_byte_array_new(),
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_tree_unref),
	};
	return effects;
}

static enum effect effect_named(const char *name)
{
	static const struct {
		const char *pattern;
		enum effect effect;
	} calls[] = {
		{ "mknod*", EFFECT_CREATES }, { "fallocate", EFFECT_ALLOCATES },
		{ "readlink*", EFFECT_READS_LINK }, { "*utime*", EFFECT_SETS_ATTRIBUTES },
		{ "*setxattr*", EFFECT_SETS_ATTRIBUTES },
		{ "*removexattr*", EFFECT_SETS_ATTRIBUTES },
		{ "vmsplice", EFFECT_VMSPLICE }, { "ioctl", EFFECT_IOCTL },
		{ "*mprotect", EFFECT_PROTECTS }, { "munmap", EFFECT_UNMAPS },
		{ "mremap", EFFECT_REMAPS },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
		if (g_pattern_match_simple(calls[i].pattern, name))
			return calls[i].effect;
	return EFFECT_NONE;
}

static enum effect effect_of(struct effects *effects, const struct syscall *syscall)
{
	static const u8 unknown = EFFECT_UNKNOWN;
	GByteArray *known = effects->by_syscall;

	while (known->len <= syscall->index)
		g_byte_array_append(known, &unknown, 1);
	if (known->data[syscall->index] == EFFECT_UNKNOWN)
		known->data[syscall->index] = effect_named(syscall->name);
	return known->data[syscall->index];
}

static void on_name(struct effects *effects, struct thread *thread, enum access_kind kind,
		    const char *name)
{
	if (name && *name)
		effects->handle(effects->data,
				&(struct access){ .kind = kind, .thread = thread, .name = name });
}

static void on_descriptor(struct effects *effects, struct thread *thread, enum access_kind kind,
			  int fd, s64 bytes)
{
	struct file *file = fd >= 0 ? fd_file(thread, fd) : NULL;

	if (file)
		effects->handle(effects->data,
				&(struct access){ kind, thread, file_key(file), bytes, 0, file,
						  NULL });
}

static int by_end(const void *a, const void *b, void *unused)
{
	return compare(((const struct mapping *)a)->end, ((const struct mapping *)b)->end);
}

static GTree *mappings_of(const struct effects *effects, int pid)
{
	return g_hash_table_lookup(effects->mappings, GINT_TO_POINTER(pid));
}

static void mapping_add(struct effects *effects, int pid, struct mapping mapping)
{
	struct mapping *copy;

	if (mapping.start >= mapping.end)
		return;
	if (!mappings_of(effects, pid))
		g_hash_table_insert(effects->mappings, GINT_TO_POINTER(pid),
				    g_tree_new_full(by_end, NULL, g_free, NULL));
	copy = g_memdup2(&mapping, sizeof(mapping));
	g_tree_replace(mappings_of(effects, pid), copy, copy);
}

/* The first one with a part between @start and @end, or NULL. */
static const struct mapping *mapping_within(GTree *tree, u64 start, u64 end)
{
	GTreeNode *node = tree ? g_tree_upper_bound(tree, &(struct mapping){ .end = start }) : NULL;
	const struct mapping *mapping = node ? g_tree_node_key(node) : NULL;

	return mapping && start < end && mapping->start < end ? mapping : NULL;
}

static void unmap(struct effects *effects, int pid, u64 start, u64 end)
{
	const struct mapping *found;

	while ((found = mapping_within(mappings_of(effects, pid), start, end))) {
		const struct mapping old = *found;

		g_tree_remove(mappings_of(effects, pid), &old);
		mapping_add(effects, pid, (struct mapping){ old.start, start, old.name });
		mapping_add(effects, pid, (struct mapping){ end, old.end, old.name });
	}
}

void effects_mapped(struct effects *effects, const struct thread *thread,
		    const struct event *event, const char *name)
{
	const u64 start = event_int(event, F_address), end = start + event_int(event, F_length);

	if (event_int(event, F_ret) || !effects->model->trace->has[EV_syscall_registers])
		return;
	unmap(effects, thread_pid(thread), start, end);
	if (*name)
		mapping_add(effects, thread_pid(thread),
			    (struct mapping){ start, end, g_intern_string(name) });
}

void effects_process(struct effects *effects, const struct thread *thread,
		     const struct event *event)
{
	const int pid = event_int_or(event, F_child_pid, thread_pid(thread));
	GTree *parents = event->type == EV_sched_process_fork ?
			 mappings_of(effects, thread_pid(thread)) : NULL;

	if (event->type == EV_sched_process_fork && pid == thread_pid(thread))
		return;
	g_hash_table_remove(effects->mappings, GINT_TO_POINTER(pid));
	for (GTreeNode *node = parents ? g_tree_node_first(parents) : NULL; node;
	     node = g_tree_node_next(node))
		mapping_add(effects, pid, *(const struct mapping *)g_tree_node_key(node));
}

static void made_writable(struct effects *effects, struct thread *thread, u64 start, u64 end)
{
	GTree *tree = mappings_of(effects, thread_pid(thread));

	for (const struct mapping *at; (at = mapping_within(tree, start, end)); start = at->end)
		on_name(effects, thread, ACCESS_CHANGE, at->name);
}

static void remapped(struct effects *effects, int pid, const u64 *registers, u64 to)
{
	const u64 from = registers[0];
	const struct mapping *old = mapping_within(mappings_of(effects, pid), from, from + 1);
	const char *name = old ? old->name : NULL;

	unmap(effects, pid, from, from + registers[1]);
	unmap(effects, pid, to, to + registers[2]);
	if (name)
		mapping_add(effects, pid, (struct mapping){ to, to + registers[2], name });
}

static void cloned(struct effects *effects, struct thread *thread, const u64 *registers)
{
	const u32 command = registers[1] & IOCTL_IDENTITY;

	if (command == IOCTL_CLONE)
		on_descriptor(effects, thread, ACCESS_LOAD, registers[2], 0);
	if (command == IOCTL_CLONE || command == IOCTL_CLONE_RANGE)
		on_descriptor(effects, thread, ACCESS_CHANGE, registers[0], 0);
}

/* For the effects that only the registers can tell. */
static void by_registers(struct effects *effects, struct thread *thread, enum effect effect,
			 s64 ret)
{
	const u64 *registers = thread->call.registers;
	const int fd = registers[0];

	switch (effect) {
	case EFFECT_ALLOCATES:
		on_descriptor(effects, thread, ACCESS_CHANGE, fd, 0);
		break;
	case EFFECT_SETS_ATTRIBUTES:
		if (registers[0] <= G_MAXINT)
			on_descriptor(effects, thread, ACCESS_ATTRIBUTES, fd, 0);
		break;
	case EFFECT_VMSPLICE:
		if (fd >= 0 && fd_flags(thread, fd) >= 0)
			on_descriptor(effects, thread,
				      fd_flags(thread, fd) & ACCESS_MODE ?
				      ACCESS_WRITE : ACCESS_READ,
				      fd, ret);
		break;
	case EFFECT_IOCTL:
		cloned(effects, thread, registers);
		break;
	case EFFECT_PROTECTS:
		if (machine_has_flag(effects->model->machine, FLAGS_PROT, registers[2],
				     "PROT_WRITE"))
			made_writable(effects, thread, registers[0], registers[0] + registers[1]);
		break;
	case EFFECT_UNMAPS:
		unmap(effects, thread_pid(thread), registers[0], registers[0] + registers[1]);
		break;
	case EFFECT_REMAPS:
		remapped(effects, thread_pid(thread), registers,
			 syscall_result(thread->call.syscall, ret));
		break;
	default:
		break;
	}
}

void effects_returned(struct effects *effects, struct thread *thread, s64 ret,
		      const char *looked_up)
{
	const struct call *call = &thread->call;
	enum effect effect;

	if (!call->active || call->cut || !call->syscall || result_error(ret))
		return;
	effect = effect_of(effects, call->syscall);
	if (effect == EFFECT_CREATES)
		on_name(effects, thread, ACCESS_CHANGE, looked_up);
	else if (effect == EFFECT_READS_LINK)
		on_name(effects, thread, ACCESS_LOAD, looked_up);
	else if (effect == EFFECT_SETS_ATTRIBUTES && looked_up)
		on_name(effects, thread, ACCESS_ATTRIBUTES, looked_up);
	else if (call->nr_registers == MAX_REGISTERS)
		by_registers(effects, thread, effect, ret);
}
