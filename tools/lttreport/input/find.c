// SPDX-License-Identifier: GPL-2.0
/* From the directories that the user named to a trace for each host. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "disk.h"
#include "find.h"

/* Enough for lttng-relayd's HOST/SESSION/archives/CHUNK/kernel, under its output. */
#define MAX_DEPTH	6
#define MAX_SEARCHES	20

struct search {
	GPtrArray *traces;
	GHashTable *seen;	/* real paths: a link such as "latest" must not count again */

	/* Under the directory that is being searched: */
	const char *root;
	bool found;
	bool outrun;		/* something was deleted as we came to it */
	GPtrArray *problems;	/* with what may have been a kernel trace */
	char *foreign;		/* the first trace of another kind */
};

static bool continues(const struct trace *trace, const struct chunk *chunk)
{
	const struct chunk *first = trace->chunks->pdata[0];

	/* Snapshots share a session, but overlap. */
	return *chunk->session && !strcmp(first->session, chunk->session) &&
	       first->lttng == chunk->lttng && strcmp(chunk_env(chunk, "mode"), "flight");
}

static void add_chunk(struct search *search, struct chunk *chunk)
{
	const char *name = chunk_env(chunk, "hostname");
	struct trace *trace = NULL;

	for (unsigned int i = 0; i < search->traces->len && !trace; i++)
		if (continues(search->traces->pdata[i], chunk))
			trace = search->traces->pdata[i];
	if (!trace) {
		trace = trace_new(search->root, g_intern_string(*name ? name : "?"));
		g_ptr_array_add(search->traces, trace);
	}
	g_ptr_array_add(trace->chunks, chunk);
}

static void examine(struct search *search, const char *path)
{
	char *real = realpath(path, NULL);
	const char *problem;
	struct chunk *chunk;

	if (real && !g_hash_table_add(search->seen, real)) {
		search->found = true;
		return;
	}
	chunk = chunk_open(path, &problem);
	if (!has_metadata(path)) {
		/* A running session has deleted it meanwhile, to keep to --max-disk. */
		g_clear_pointer(&chunk, chunk_free);
		search->outrun = true;
	} else if (chunk) {
		add_chunk(search, chunk);
		search->found = true;
	} else if (problem) {
		g_ptr_array_add(search->problems,
				g_strdup_printf("cannot use %s: %s", path, problem));
	} else if (!search->foreign) {
		search->foreign = g_strdup(path);
	}
}

static void search_directory(struct search *search, const char *path, int depth)
{
	GPtrArray *names;
	struct stat st;

	if (has_metadata(path)) {
		examine(search, path);
		return;
	}
	if (depth && access(path, R_OK | X_OK) && errno != ENOENT) {
		g_ptr_array_add(search->problems,
				g_strdup_printf("cannot read %s: %s", path, strerror(errno)));
		return;
	}
	names = directory_list(path);
	if (!names) {
		search->outrun = true;
		return;
	}
	for (unsigned int i = 0; i < names->len && depth < MAX_DEPTH; i++) {
		g_autofree char *child = g_build_filename(path, names->pdata[i], NULL);

		/* A link is followed to a trace, but not into a search. */
		if (has_metadata(child) || lstat(child, &st) || S_ISDIR(st.st_mode))
			search_directory(search, child, depth + 1);
	}
	if (!depth && !names->len)
		die("%s is empty: there is no trace in it", path);
	g_ptr_array_unref(names);
}

static void search_root(struct search *search, const char *path)
{
	g_autofree char *parent = g_path_get_dirname(path);
	GPtrArray *problems = search->problems;
	struct stat st;

	if (stat(path, &st))
		die("cannot read %s: %s", path, strerror(errno));
	if (!S_ISDIR(st.st_mode) && (!g_str_has_suffix(path, "metadata") || !has_metadata(parent)))
		die("%s is not a directory; a trace is a directory with a metadata file", path);
	search->root = path;
	search->found = false;
	for (int i = 0; i < MAX_SEARCHES && !search->found && (!i || search->outrun); i++) {
		search->outrun = false;
		search_directory(search, S_ISDIR(st.st_mode) ? path : parent, 0);
	}

	if (!search->found && problems->len)
		die("%s", (char *)problems->pdata[0]);
	if (!search->found && search->foreign)
		die("cannot use %s: it is CTF, but not a kernel trace of ltt or LTTng",
		    search->foreign);
	if (!search->found)
		die("no trace in %s: neither it nor a directory under it has a metadata file",
		    path);
	for (unsigned int i = 0; i < problems->len; i++)
		warn("%s; going on without it", (char *)problems->pdata[i]);
	g_ptr_array_set_size(problems, 0);
	g_clear_pointer(&search->foreign, g_free);
}

static const char *chunk_path(const struct trace *trace, unsigned int index)
{
	return ((struct chunk *)trace->chunks->pdata[index])->path;
}

/* The deepest directory that holds all of its chunks. */
static const char *own_path(const struct trace *trace)
{
	g_autofree char *path = g_strconcat(chunk_path(trace, 0), "/", NULL);
	char *slash;

	for (unsigned int i = 1; i < trace->chunks->len; i++)
		while (!g_str_has_prefix(chunk_path(trace, i), path))
			path[strlen(path) - 1] = '\0';
	slash = strrchr(path, '/');
	if (!slash)
		return ".";
	slash[slash == path] = '\0';
	return g_intern_string(path);
}

/* A second trace from a host of one name, as from cloned machines, is NAME#2. */
static void name_hosts(const GPtrArray *traces)
{
	GHashTable *taken = g_hash_table_new(g_str_hash, g_str_equal);

	for (unsigned int i = 0; i < traces->len; i++) {
		struct trace *trace = traces->pdata[i];
		const char *name = trace->host;

		for (unsigned int n = 2; g_hash_table_contains(taken, trace->host); n++) {
			g_autofree char *numbered = g_strdup_printf("%s#%u", name, n);

			trace->host = g_intern_string(numbered);
		}
		g_hash_table_add(taken, (void *)trace->host);
	}
	g_hash_table_unref(taken);
}

static gboolean is_host(const void *trace, const void *name)
{
	return !strcmp(((const struct trace *)trace)->host, name);
}

static void choose_hosts(GPtrArray *traces, GPtrArray *hosts)
{
	g_autoptr(GString) all = g_string_new(NULL);

	for (unsigned int i = 0; i < traces->len; i++)
		g_string_append_printf(all, "%s%s", i ? ", " : "",
				       ((struct trace *)traces->pdata[i])->host);
	for (unsigned int i = 0; i < hosts->len; i++)
		if (!g_ptr_array_find_with_equal_func(traces, hosts->pdata[i], is_host, NULL))
			die("there is no trace of a host '%s', only of %s", (char *)hosts->pdata[i],
			    all->str);
	for (unsigned int i = 0; i < traces->len; i++) {
		const struct trace *trace = traces->pdata[i];

		if (!g_ptr_array_find_with_equal_func(hosts, trace->host, g_str_equal, NULL))
			trace_free(g_ptr_array_remove_index(traces, i--));
	}
}

/* A directory of one host's old traces is no fleet: the user means one of them. */
static void check_one_per_host(const GPtrArray *traces)
{
	const struct trace *a, *b;

	for (unsigned int i = 0; i < traces->len; i++) {
		for (unsigned int j = 0; j < i; j++) {
			a = traces->pdata[j];
			b = traces->pdata[i];
			if (a->path == b->path &&
			    !strcmp(trace_env(a, "hostname"), trace_env(b, "hostname")))
				die("%s holds more than one trace of a host, such as %s and %s; name those to read",
				    a->path, own_path(a), own_path(b));
		}
	}
}

GPtrArray *traces_find(char *const *paths, GPtrArray *hosts)
{
	struct search search = {
		.traces = g_ptr_array_new(),
		.seen = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL),
		.problems = g_ptr_array_new_with_free_func(g_free),
	};
	bool alone;

	for (char *const *path = paths; *path; path++)
		search_root(&search, *path);
	g_hash_table_unref(search.seen);
	g_ptr_array_unref(search.problems);
	if (!search.traces->len)
		die("no kernel trace in %s", *paths);
	alone = search.traces->len == 1 && !paths[1];

	name_hosts(search.traces);
	if (hosts->len)
		choose_hosts(search.traces, hosts);
	check_one_per_host(search.traces);
	for (unsigned int i = 0; i < search.traces->len && !alone; i++)
		((struct trace *)search.traces->pdata[i])->path = own_path(search.traces->pdata[i]);
	return search.traces;
}
