// SPDX-License-Identifier: GPL-2.0
/* One CTF directory: what its metadata says of it, and which files it has. */
#include <errno.h>

#include "chunk.h"
#include "disk.h"
#include "source.h"

#define TRACE_FORMAT	1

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

/* NULL and @problem on failure. */
static char *read_metadata(const char *directory, const char **problem)
{
	static const char packet_magic[2][4] = {
		{ 0x57, 0x1d, 0xd1, 0x75 }, { 0x75, 0xd1, 0x1d, 0x57 },
	};
	g_autofree char *path = g_build_filename(directory, "metadata", NULL);
	char *text;
	size_t size;

	if (!g_file_get_contents(path, &text, &size, NULL)) {
		*problem = strerror(errno);
		return NULL;
	}
	if (size < 4 || (memcmp(text, packet_magic[0], 4) && memcmp(text, packet_magic[1], 4)))
		return text;
	g_free(text);
	text = source_metadata(directory);
	if (!text)
		*problem = source_error();
	return text;
}

struct chunk *chunk_open(const char *path, const char **problem)
{
	g_autofree char *text = read_metadata(path, problem);
	struct chunk *chunk;

	if (!text)
		return NULL;
	chunk = g_new0(struct chunk, 1);
	chunk->path = g_strdup(path);
	chunk->env = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	parse_blocks(text, "env", chunk->env);
	chunk->lttng = strcmp(chunk_env(chunk, "tracer_name"), "ltt");
	if (chunk->lttng)
		parse_blocks(text, "trace", chunk->env);
	chunk->session = chunk_env(chunk, chunk->lttng ? "uuid" : "session_uuid");

	if (!chunk->lttng && chunk_env_int(chunk, "trace_format") > TRACE_FORMAT)
		die("%s has trace format %s, and this lttreport reads format %d; use a newer one",
		    path, chunk_env(chunk, "trace_format"), TRACE_FORMAT);
	if (!strcmp(chunk_env(chunk, "domain"), "kernel"))
		return chunk;

	if (!*text)
		*problem = "its metadata file is empty";
	else if (*chunk_env(chunk, "domain"))
		*problem = NULL;
	else if (g_str_has_prefix(text, "/* CTF 1.8"))
		*problem = "it is CTF, but its metadata does not say of what";
	else
		*problem = "its metadata is not CTF 1.8";
	chunk_free(chunk);
	return NULL;
}

void chunk_free(struct chunk *chunk)
{
	g_hash_table_unref(chunk->env);
	g_free(chunk->path);
	g_free(chunk);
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
