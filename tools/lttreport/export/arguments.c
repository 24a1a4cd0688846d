// SPDX-License-Identifier: GPL-2.0
/* The arguments of calls, on disk: a record for each entry, and a heap of names. */
#include <errno.h>
#include <unistd.h>

#include "arguments.h"
#include "model/descriptors.h"
#include "model/step.h"
#include "replay/replay.h"
#include "report/describe.h"

struct record {
	s64 values[NR_ARGUMENTS];
	u64 name_offset, name_size;
};

struct open_call {
	bool wanted;
	u64 number;
	struct record record;
	int last_socket;
};

struct spool {
	struct model *model;	/* while it is being filled */
	bool (*wanted)(const struct syscall *syscall);
	int records, names;
	u64 count, names_size;
	GArray *calls;		/* by the thread's serial */
	GString *name;
	GHashTable *closed_by_exec;	/* "FD PATH" */
};

static const struct record blank = {
	.values = { [ARG_FD] = -1, [ARG_OTHER_FD] = -1, [ARG_COUNT] = -1, [ARG_COMMAND] = -1 },
};

static int temporary_file(void)
{
	GError *error = NULL;
	char *path;
	int fd = g_file_open_tmp("lttreport-XXXXXX", &path, &error);

	if (fd < 0)
		die("%s; TMPDIR says where temporary files go", error->message);
	unlink(path);
	g_free(path);
	return fd;
}

static void store(int fd, const void *data, size_t size, u64 offset)
{
	errno = ENOSPC;
	if (pwrite(fd, data, size, offset) != (ssize_t)size)
		die("cannot write a temporary file in %s: %s", g_get_tmp_dir(), strerror(errno));
}

static void fetch(int fd, void *data, size_t size, u64 offset)
{
	if (size && pread(fd, data, size, offset) != (ssize_t)size)
		die("cannot read a temporary file back; is the trace still being written?");
}

static struct open_call *call_of(struct spool *spool, const struct thread *thread)
{
	return thread_slot(spool->calls, struct open_call, thread);
}

static void finish(struct spool *spool, struct open_call *call)
{
	if (call->wanted)
		store(spool->records, &call->record, sizeof(call->record),
		      call->number * sizeof(call->record));
	call->wanted = false;
}

static void entered(struct spool *spool, const struct thread *thread, const struct event *event)
{
	struct open_call nobody = { 0 };
	struct open_call *call = thread_is_real(thread) ? call_of(spool, thread) : &nobody;

	finish(spool, call);
	if (!spool->wanted(event_syscall(event)))
		return;
	call->wanted = true;
	call->number = spool->count++;
	call->record = blank;
	finish(spool, &nobody);
}

static void opened(struct spool *spool, struct record *record, const struct thread *thread,
		   const struct event *event)
{
	fd_resolve(spool->name, thread, event_int(event, F_dirfd), event_string(event, F_filename));
	store(spool->names, spool->name->str, spool->name->len, spool->names_size);
	record->name_offset = spool->names_size;
	record->name_size = spool->name->len;
	record->values[ARG_FLAGS] = event_int(event, F_flags);
	spool->names_size += spool->name->len;
}

static void learn(struct spool *spool, const struct thread *thread, const struct event *event)
{
	struct open_call *call = call_of(spool, thread);
	s64 *values = call->record.values;

	switch (call->wanted ? event->type : EV_OTHER) {
	case EV_kernel_arch_syscall_exit:
		finish(spool, call);
		break;
	case EV_syscall_args:
	case EV_syscall_registers:
		values[ARG_FD] = (int)event_int(event, F_arg0);
		break;
	case EV_fs_open:
		opened(spool, &call->record, thread, event);
		break;
	case EV_fs_read:
	case EV_fs_write:
	case EV_fs_close:
	case EV_net_connect:
		values[ARG_FD] = event_int(event, F_fd);
		values[ARG_COUNT] = event_int_or(event, F_count, -1);
		break;
	case EV_fs_dup:
		values[ARG_FD] = event_int(event, F_old_fd);
		values[ARG_OTHER_FD] = MAX(event_int(event, F_fd), -1);
		/* F_DUPFD, if this is fcntl. */
		values[ARG_COMMAND] = 0;
		break;
	case EV_fs_sendfile:
	case EV_fs_splice:
		values[ARG_FD] = event_int(event, F_in_fd);
		values[ARG_OTHER_FD] = event_int(event, F_out_fd);
		values[ARG_COUNT] = event_int(event, F_count);
		break;
	case EV_net_send:
	case EV_net_recv:
		call->last_socket = fd_of_socket(spool->model, thread, event_int(event, F_ino),
						 call->last_socket);
		values[ARG_FD] = call->last_socket;
		break;
	case EV_net_socket:
		values[ARG_COMMAND] = event_int(event, F_family);
		break;
	default:
		break;
	}
}

static const char *binding_key(struct spool *spool, int fd, const char *path)
{
	g_string_printf(spool->name, "%d %s", fd, path);
	return spool->name->str;
}

bool spool_closed_by_exec(struct spool *spool, int fd, const char *path)
{
	return g_hash_table_contains(spool->closed_by_exec, binding_key(spool, fd, path));
}

static void closed(struct spool *spool, const struct thread *thread, int fd)
{
	const struct syscall *syscall = thread->call.syscall;
	const struct file *file = fd_file(thread, fd);

	if (file && syscall && g_str_has_prefix(syscall->name, "execve"))
		g_hash_table_add(spool->closed_by_exec,
				 g_strdup(binding_key(spool, fd, file->path)));
}

static void on_event(void *data, struct thread *thread, const struct event *event)
{
	if (event->type == EV_kernel_arch_syscall_entry) {
		entered(data, thread, event);
		return;
	}
	if (!thread || !thread_is_real(thread) || !thread->call.active)
		return;
	if (event->type == EV_fs_close)
		closed(data, thread, event_int(event, F_fd));
	if (describes_call(event, thread->call.syscall))
		learn(data, thread, event);
}

struct spool *spool_gather(struct trace *trace, bool (*wanted)(const struct syscall *))
{
	static const struct observer observer = { .event = on_event };
	struct model *model = model_new(trace, trace->begin, trace->end, NEEDS_FILES | NEEDS_DEAD);
	struct spool *spool = g_new0(struct spool, 1);

	spool->model = model;
	spool->wanted = wanted;
	spool->records = temporary_file();
	spool->names = temporary_file();
	spool->calls = g_array_new(false, true, sizeof(struct open_call));
	spool->name = g_string_new(NULL);
	spool->closed_by_exec = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	model_watch(model, &observer, spool);
	replay(&model, 1);
	model_free(model);

	for (unsigned int i = 0; i < spool->calls->len; i++)
		finish(spool, &g_array_index(spool->calls, struct open_call, i));
	spool->count = 0;
	return spool;
}

void spool_next(struct spool *spool, struct arguments *arguments)
{
	struct record record;

	fetch(spool->records, &record, sizeof(record), spool->count++ * sizeof(record));
	g_string_set_size(spool->name, record.name_size);
	fetch(spool->names, spool->name->str, record.name_size, record.name_offset);
	memcpy(arguments->values, record.values, sizeof(record.values));
	arguments->filename = spool->name->str;
}

void spool_free(struct spool *spool)
{
	close(spool->records);
	close(spool->names);
	g_hash_table_unref(spool->closed_by_exec);
	g_array_unref(spool->calls);
	g_string_free(spool->name, true);
	g_free(spool);
}
