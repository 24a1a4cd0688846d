// SPDX-License-Identifier: GPL-2.0
/* lttreport files: what each process did with each file and socket. */
#include "open_files.h"
#include "report.h"
#include "use.h"

#define NR_RECENT	61

/* One file in one process. */
struct usage {
	const struct host *host;
	const struct process *process;
	const char *name;
	u64 opens, reads, writes, errors;
	u64 read_bytes, written_bytes;
	u64 elapsed;
	unsigned int sets;	/* that it has put its file in, as bits */
};

/* What a call has used so far; sendfile uses two. */
struct in_call {
	struct usage *usages[2];
};

struct files {
	struct host *host;
	struct access_decoder *decoder;
	GStringChunk *names;
	GHashTable *usages;
	struct usage *recent[NR_RECENT];	/* a cache of those, by the address of a name */
	GHashTable *sets[NR_SETS];
	GArray *calls;		/* by the thread's serial */
	struct open_files *open;	/* only with --pid or --comm */
};

static const char *check(const struct host *host)
{
	const bool *has = host->trace->has;

	if (!has[EV_fs_open] && !has[EV_fs_read] && !has[EV_fs_write] && !has[EV_net_send] &&
	    !has[EV_net_recv])
		return "fs_open, fs_read, fs_write, net_send or net_recv";
	host_want(host, "some uses of files are missing", EV_fs_open, EV_fs_read, EV_fs_write,
		 EV_fs_sendfile, EV_fs_unlink, EV_fs_rename, EV_net_send, EV_net_recv, EV_OTHER);
	host_want_available(host, "some uses of files are missing", EV_fs_splice, EV_fs_uring_read,
			    EV_fs_uring_write, EV_fs_lookup, EV_fs_stat, EV_fs_access, EV_fs_rmdir,
			    EV_fs_mkdir, EV_fs_link, EV_fs_symlink, EV_fs_truncate, EV_fs_exec,
			    EV_mm_mmap, EV_fs_chmod, EV_fs_chown, EV_fs_exec_file, EV_fs_aio_submit,
			    EV_fs_aio_complete, EV_OTHER);
	host_want_selected(host, "some paths are unknown or relative", EV_fs_fd_install,
			   EV_fs_close, EV_fs_chdir, EV_statedump_fd, EV_statedump_cwd, EV_OTHER);
	host_want_paths(host);
	host_want(host, "times are missing",
		 EV_kernel_arch_syscall_entry, EV_kernel_arch_syscall_exit, EV_OTHER);
	host_want(host, "processes are unknown", EV_sched_switch, EV_OTHER);
	return NULL;
}

static unsigned int usage_hash(const void *key)
{
	const struct usage *usage = key;

	return g_str_hash(usage->name) ^ g_direct_hash(usage->process);
}

static gboolean usage_equal(const void *a, const void *b)
{
	const struct usage *x = a, *y = b;

	return x->process == y->process && !strcmp(x->name, y->name);
}

static struct in_call *in_call_of(struct files *files, const struct thread *thread)
{
	return thread_slot(files->calls, struct in_call, thread);
}

static struct usage *usage_of(struct files *files, const struct access *access)
{
	struct usage key = { .process = access->thread->process, .name = access->name };
	struct usage **recent = &files->recent[(uintptr_t)access->name / 16 % NR_RECENT];
	struct usage *usage = *recent;
	struct in_call *in_call;

	if (!usage || !usage_equal(usage, &key))
		usage = g_hash_table_lookup(files->usages, &key);
	if (!usage) {
		key.host = files->host;
		key.name = g_string_chunk_insert_const(files->names, access->name);
		usage = g_memdup2(&key, sizeof(key));
		g_hash_table_add(files->usages, usage);
	}
	*recent = usage;
	if (use_takes_time(&access->thread->call)) {
		in_call = in_call_of(files, access->thread);
		in_call->usages[in_call->usages[0] && in_call->usages[0] != usage] = usage;
	}
	return usage;
}

static void add_to_sets(struct files *files, unsigned int sets, const char *name)
{
	if (!sets || !use_belongs_in_sets(name))
		return;
	name = g_string_chunk_insert_const(files->names, name);
	for (int set = 0; set < NR_SETS; set++)
		if (sets & 1U << set)
			g_hash_table_add(files->sets[set], (void *)name);
}

static void on_access(void *data, const struct access *access)
{
	struct files *files = data;
	struct usage *usage;
	struct use use;

	if (!host_counts(files->host, access->thread, files->host->model->now))
		return;
	use = use_of(files->host->model->machine, access);
	if (use.kind == USE_UNCOUNTED) {
		add_to_sets(files, use.sets, access->name);
		return;
	}
	usage = usage_of(files, access);
	*(use.kind == USE_OPEN ? &usage->opens :
	  use.kind == USE_READ ? &usage->reads : &usage->writes) += 1;
	*(use.kind == USE_READ ? &usage->read_bytes : &usage->written_bytes) += use.bytes;
	usage->errors += use.failed;
	add_to_sets(files, use.sets & ~usage->sets, usage->name);
	usage->sets |= use.sets;
}

static void on_event(void *data, struct thread *thread, const struct event *event)
{
	const struct files *files = data;
	const struct host *host = files->host;

	access_decode(files->decoder, thread, event);
	if (event->type == EV_statedump_mapping && !event_int(event, F_length))
		host_note(host, "the sets may lack files that process %d had mapped before the trace",
			  (int)event_int(event, F_pid));
	if (event->type == EV_sched_process_exit && event_int(event, F_core_dumped) && thread &&
	    host_counts(host, thread, event->time))
		host_note(host, "the kernel wrote a core dump, whose file is in no set");
}

static void on_call(void *data, struct thread *thread, const struct call *call)
{
	struct in_call *in_call;

	if (!thread_is_real(thread))
		return;
	in_call = in_call_of(data, thread);
	for (size_t i = 0; i < G_N_ELEMENTS(in_call->usages); i++)
		if (in_call->usages[i])
			in_call->usages[i]->elapsed += call->end - call->begin;
	*in_call = (struct in_call){ 0 };
}

static void *start(struct host *host)
{
	static const struct observer observer = { .event = on_event, .call = on_call };
	struct files *files = g_new0(struct files, 1);

	files->host = host;
	files->decoder = access_decoder_new(host->model, on_access, files);
	files->names = g_string_chunk_new(1 << 16);
	files->usages = g_hash_table_new(usage_hash, usage_equal);
	for (int set = 0; set < NR_SETS; set++)
		files->sets[set] = g_hash_table_new(NULL, NULL);
	files->calls = g_array_new(false, true, sizeof(struct in_call));
	files->open = options_narrow(host->options) ? open_files_watch(host) : NULL;
	model_watch(host->model, &observer, files);
	return files;
}

static int by_bytes(const void *a, const void *b)
{
	const struct usage *x = *(struct usage *const *)a, *y = *(struct usage *const *)b;

	return compare(y->read_bytes + y->written_bytes, x->read_bytes + x->written_bytes) ?:
	       compare(x->host, y->host) ?: (x->name == y->name ? 0 : strcmp(x->name, y->name)) ?:
	       compare(y->elapsed, x->elapsed) ?:
	       compare(x->process ? x->process->serial + 1 : 0,
		       y->process ? y->process->serial + 1 : 0);
}

static int by_string(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static void put_usage(struct output *out, const struct usage *usage)
{
	const struct process *process = usage->process;
	const struct trace *trace = usage->host->trace;
	bool socket = g_str_has_prefix(usage->name, "socket:[");
	bool opens = !trace_unavailable(trace, EV_fs_open);
	bool reads = !trace_unavailable(trace, socket ? EV_net_recv : EV_fs_read);
	bool writes = !trace_unavailable(trace, socket ? EV_net_send : EV_fs_write);

	put_host(out, usage->host);
	put_id(out, "pid", "PID", process ? process->pid : TID_UNKNOWN);
	put_text(out, "comm", "COMM", process && process->leader ? process->leader->comm : NULL);
	put_int(known_if(out, opens), "opens", "OPENS", usage->opens);
	put_int(known_if(out, reads), "reads", "READS", usage->reads);
	put_bytes(known_if(out, reads), "read_bytes", "READ", usage->read_bytes);
	put_int(known_if(out, writes), "writes", "WRITES", usage->writes);
	put_bytes(known_if(out, writes), "written_bytes", "WRITTEN", usage->written_bytes);
	put_int(known_if(out, reads && writes), "errors", "ERRORS", usage->errors);
	put_duration(known_if(out, reads && writes &&
			      state_is_measured(usage->host->model, STATE_SYSCALL)),
		     "elapsed_ns", "ELAPSED", usage->elapsed);
	put_text(out, "path", "FILE", usage->name);
}

static void print_usages(const GPtrArray *parts, struct output *out)
{
	GPtrArray *rows = g_ptr_array_new();
	GHashTableIter iter;
	void *usage;

	for (unsigned int i = 0; i < parts->len; i++) {
		g_hash_table_iter_init(&iter, ((struct files *)parts->pdata[i])->usages);
		while (g_hash_table_iter_next(&iter, &usage, NULL))
			g_ptr_array_add(rows, usage);
	}
	g_ptr_array_sort(rows, by_bytes);
	table_begin(out, "files", "Files");
	for (unsigned int i = 0; i < rows->len; i++)
		if (table_row(out))
			put_usage(out, rows->pdata[i]);
	table_end(out);
	g_ptr_array_unref(rows);
}

static void print_open(const GPtrArray *parts, struct output *out)
{
	table_begin(out, "open_files", "Open files");
	for (unsigned int i = 0; i < parts->len; i++)
		open_files_put(((struct files *)parts->pdata[i])->open, out);
	table_end(out);
}

/* With several hosts, a path is written as scp would take it. */
static void print_set(const GPtrArray *parts, struct output *out, enum set set, const char *key,
		      const char *title)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	GHashTableIter iter;
	char *path;

	for (unsigned int i = 0; i < parts->len; i++) {
		const struct files *files = parts->pdata[i];

		g_hash_table_iter_init(&iter, files->sets[set]);
		while (g_hash_table_iter_next(&iter, (void **)&path, NULL))
			g_ptr_array_add(paths, files->host->fleet->several ?
					g_strconcat(files->host->trace->host, ":", path, NULL) :
					g_strdup(path));
	}
	g_ptr_array_sort(paths, by_string);
	put_list(out, key, title, paths);
	g_ptr_array_unref(paths);
}

static void print(const struct fleet *fleet, const GPtrArray *parts, struct output *out)
{
	print_usages(parts, out);
	if (options_narrow(fleet->options))
		print_open(parts, out);
	print_set(parts, out, SET_READ, "read", "Read");
	print_set(parts, out, SET_WRITTEN, "written", "Written");
	print_set(parts, out, SET_REMOVED, "removed", "Removed");
	print_set(parts, out, SET_ATTRIBUTES, "attributes_changed", "Attributes changed");
	print_set(parts, out, SET_NOT_FOUND, "not_found", "Not found");
}

const struct report files_report = {
	.name = "files",
	.needs = NEEDS_FILES | NEEDS_DEAD,
	.check = check,
	.start = start,
	.print = print,
};
