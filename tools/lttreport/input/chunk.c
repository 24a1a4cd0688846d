// SPDX-License-Identifier: GPL-2.0
/* Finding the trace that the user means, and what its metadata says of it. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "chunk.h"
#include "source.h"

#define TRACE_FORMAT	1
/* Enough for LTTng's HOST/SESSION/archives/CHUNK/kernel under its output. */
#define MAX_DEPTH	6

const char *chunk_env(const struct chunk *chunk, const char *key)
{
	return g_hash_table_lookup(chunk->env, key) ?: "";
}

s64 chunk_env_int(const struct chunk *chunk, const char *key)
{
	return g_ascii_strtoll(chunk_env(chunk, key), NULL, 10);
}

/*
 * Collects the assignments in every block called @name. libbabeltrace2 would
 * show them only once a stream is open, which is too late for a damaged trace
 * or one in a newer format.
 */
static void parse_blocks(const char *text, const char *name, GHashTable *values)
{
	GScanner *scanner = g_scanner_new(NULL);
	bool named = false, inside = false;
	char *key = NULL, *value;
	GTokenType token;
	int depth = 0;

	scanner->config->scan_identifier_1char = true;
	scanner->config->store_int64 = true;
	g_scanner_input_text(scanner, text, strlen(text));
	while ((token = g_scanner_get_next_token(scanner)) != G_TOKEN_EOF) {
		value = NULL;
		if (token == G_TOKEN_LEFT_CURLY) {
			inside = !depth++ ? named : inside;
		} else if (token == G_TOKEN_RIGHT_CURLY) {
			depth--;
		} else if (token == G_TOKEN_IDENTIFIER) {
			named = !strcmp(scanner->value.v_identifier, name);
			g_free(key);
			key = g_strdup(scanner->value.v_identifier);
		} else if (token == G_TOKEN_STRING) {
			value = g_strdup(scanner->value.v_string);
		} else if (token == G_TOKEN_INT) {
			value = g_strdup_printf("%llu", (u64)scanner->value.v_int64);
		}
		if (value && key && inside && depth == 1)
			g_hash_table_insert(values, g_strdup(key), value);
		else
			g_free(value);
	}
	g_free(key);
	g_scanner_destroy(scanner);
}

static char *read_metadata(const char *directory)
{
	static const char packet_magic[2][4] = {
		{ 0x57, 0x1d, 0xd1, 0x75 }, { 0x75, 0xd1, 0x1d, 0x57 },
	};
	char *path = g_build_filename(directory, "metadata", NULL), *text;
	size_t size;

	if (!g_file_get_contents(path, &text, &size, NULL))
		die("cannot read %s: %s", path, strerror(errno));
	g_free(path);
	if (size < 4 || (memcmp(text, packet_magic[0], 4) && memcmp(text, packet_magic[1], 4)))
		return text;
	g_free(text);
	return source_metadata(directory);
}

struct search {
	GPtrArray *chunks;
	char *rejected;		/* why the first directory with metadata was no use */
};

static void add_chunk(struct search *search, const char *path)
{
	struct chunk *chunk = g_new0(struct chunk, 1);
	char *text = read_metadata(path);
	const char *problem = NULL;

	chunk->path = g_strdup(path);
	chunk->env = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	parse_blocks(text, "env", chunk->env);
	chunk->lttng = strcmp(chunk_env(chunk, "tracer_name"), "ltt");
	if (chunk->lttng)
		parse_blocks(text, "trace", chunk->env);
	chunk->session = g_strdup(chunk_env(chunk, chunk->lttng ? "uuid" : "session_uuid"));

	if (!*text)
		problem = "its metadata file is empty";
	else if (!g_str_has_prefix(text, "/* CTF 1.8") && !*chunk_env(chunk, "domain"))
		problem = "its metadata is not CTF 1.8";
	else if (strcmp(chunk_env(chunk, "domain"), "kernel"))
		problem = "it is CTF, but not a kernel trace of ltt or LTTng";
	else if (!chunk->lttng && chunk_env_int(chunk, "trace_format") > TRACE_FORMAT)
		die("%s has trace format %s, and this lttreport reads format %d; use a newer one",
		    path, chunk_env(chunk, "trace_format"), TRACE_FORMAT);
	g_free(text);

	if (!problem) {
		g_ptr_array_add(search->chunks, chunk);
		return;
	}
	if (!search->rejected)
		search->rejected = g_strdup_printf("cannot use %s: %s", path, problem);
	g_hash_table_unref(chunk->env);
	g_free(chunk->session);
	g_free(chunk->path);
	g_free(chunk);
}

static bool has_metadata(const char *directory)
{
	char *path = g_build_filename(directory, "metadata", NULL);
	bool found = g_file_test(path, G_FILE_TEST_IS_REGULAR);

	g_free(path);
	return found;
}

static void search_directory(struct search *search, const char *path, int depth)
{
	GPtrArray *names;
	struct stat st;

	if (has_metadata(path)) {
		add_chunk(search, path);
		return;
	}
	if (depth && access(path, R_OK | X_OK)) {
		if (!search->rejected)
			search->rejected = g_strdup_printf("cannot read %s: %s", path,
							   strerror(errno));
		return;
	}
	names = directory_list(path);
	for (unsigned int i = 0; i < names->len && depth < MAX_DEPTH; i++) {
		char *child = g_build_filename(path, names->pdata[i], NULL);

		/* A link is followed to a trace, but not into a search. */
		if (has_metadata(child) || (!lstat(child, &st) && S_ISDIR(st.st_mode)))
			search_directory(search, child, depth + 1);
		g_free(child);
	}
	if (!depth && !names->len)
		die("%s is empty: there is no trace in it", path);
	g_ptr_array_unref(names);
}

/* A link such as "latest" must not make one chunk count twice. */
static void drop_duplicates(GPtrArray *chunks)
{
	GHashTable *seen = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);

	for (unsigned int i = 0; i < chunks->len; i++) {
		char *real = realpath(((struct chunk *)chunks->pdata[i])->path, NULL);

		if (real && !g_hash_table_add(seen, real))
			g_ptr_array_remove_index(chunks, i--);
	}
	g_hash_table_unref(seen);
}

GPtrArray *chunks_find(const char *path)
{
	struct search search = { .chunks = g_ptr_array_new() };
	const struct chunk *first, *other;
	char *directory = g_strdup(path);
	struct stat st;

	if (stat(path, &st))
		die("cannot read %s: %s", path, strerror(errno));
	if (!S_ISDIR(st.st_mode)) {
		g_free(directory);
		directory = g_path_get_dirname(path);
		if (!g_str_has_suffix(path, "metadata") || !has_metadata(directory))
			die("%s is not a directory; a trace is a directory with a metadata file",
			    path);
	}
	search_directory(&search, directory, 0);
	g_free(directory);
	if (!search.chunks->len && search.rejected)
		die("%s", search.rejected);
	if (!search.chunks->len)
		die("no trace in %s: neither it nor a directory under it has a metadata file",
		    path);
	g_free(search.rejected);
	drop_duplicates(search.chunks);

	/* Snapshots share a session, but overlap. */
	first = search.chunks->pdata[0];
	for (unsigned int i = 1; i < search.chunks->len; i++) {
		other = search.chunks->pdata[i];
		if (strcmp(first->session, other->session) || !*first->session ||
		    !strcmp(chunk_env(other, "mode"), "flight"))
			die("%s holds more than one trace, such as %s and %s; name one",
			    path, first->path, other->path);
	}
	return search.chunks;
}

GPtrArray *chunk_streams(const struct chunk *chunk)
{
	GPtrArray *names = directory_list(chunk->path);

	for (unsigned int i = 0; i < names->len; i++) {
		char *path = g_build_filename(chunk->path, names->pdata[i], NULL);

		if (!strcmp(names->pdata[i], "metadata") ||
		    !g_file_test(path, G_FILE_TEST_IS_REGULAR))
			g_ptr_array_remove_index(names, i--);
		g_free(path);
	}
	return names;
}

/* Whether ltt wrote a file of this name, and for which CPU; -1 for the dump. */
bool chunk_stream_cpu(const char *name, int *cpu)
{
	guint64 number;

	*cpu = -1;
	if (!g_str_has_prefix(name, "cpu") ||
	    !g_ascii_string_to_unsigned(name + 3, 10, 0, MAX_CPUS - 1, &number, NULL))
		return !strcmp(name, "state");
	*cpu = number;
	return true;
}
