// SPDX-License-Identifier: GPL-2.0
/* One CTF directory: what its metadata says of it, and which files it has. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "babeltrace/source.h"
#include "chunk.h"
#include "disk.h"
#include "tsdl.h"

#define TRACE_FORMAT	2

/* The text of CTF 1.8 starts like a C comment. LTTng wraps the text in packets. */
#define METADATA_TEXT_MAGIC	0x2f2a2043
#define METADATA_PACKET_MAGIC	0x75d11d57
#define PROTOTYPE_LINE		"\n\tprototype_"

const char *chunk_env(const struct chunk *chunk, const char *key)
{
	const char *value = g_hash_table_lookup(chunk->env, key);

	return value ?: (chunk->prototypes ? g_hash_table_lookup(chunk->prototypes, key) : NULL) ?: "";
}

s64 chunk_env_int(const struct chunk *chunk, const char *key)
{
	return g_ascii_strtoll(chunk_env(chunk, key), NULL, 10);
}

u64 chunk_epoch(const struct chunk *chunk)
{
	return (u64)chunk_env_int(chunk, "offset_s") * NSEC_PER_SEC +
	       chunk_env_int(chunk, "offset");
}

const char *chunk_abi(const struct chunk *chunk)
{
	return g_intern_string(*chunk_env(chunk, "abi") ? chunk_env(chunk, "abi") : "native");
}

/* The first four bytes of a file as a big-endian number, or 0. */
static u32 file_magic(const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	u32 magic;

	if (fd < 0)
		return 0;
	if (read(fd, &magic, sizeof(magic)) != sizeof(magic))
		magic = 0;
	close(fd);
	return GUINT32_FROM_BE(magic);
}

static bool file_has_magic(const char *path, u32 magic)
{
	u32 found = file_magic(path);

	return found == magic || found == GUINT32_SWAP_LE_BE(magic);
}

bool is_chunk(const char *directory)
{
	g_autofree char *path = g_build_filename(directory, NAME_METADATA, NULL);

	return file_has_magic(path, METADATA_TEXT_MAGIC) ||
	       file_has_magic(path, METADATA_PACKET_MAGIC) || source_is_ctf2(directory);
}

bool has_metadata(const char *directory)
{
	g_autofree char *path = g_build_filename(directory, NAME_METADATA, NULL);

	return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static GHashTable *env_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

/* The prototypes are most of the env, and the same in each chunk. This cuts them out of @env. */
static GHashTable *take_prototypes(char *env)
{
	static GHashTable *last;
	static char *last_block;
	char *first = strstr(env, PROTOTYPE_LINE), *end = first;
	char *block;

	if (!first)
		return NULL;
	while (g_str_has_prefix(end, PROTOTYPE_LINE))
		end = strchrnul(end + 1, '\n');
	block = g_strndup(first, end - first);
	*block = '{';
	memmove(first, end, strlen(end) + 1);
	if (g_strcmp0(block, last_block)) {
		g_clear_pointer(&last, g_hash_table_unref);
		last = env_new();
		tsdl_read_block(block, last);
	}
	g_free(last_block);
	last_block = block;
	return g_hash_table_ref(last);
}

/*
 * libbabeltrace2 would show the env only once a stream is open, which is too late
 * for a damaged trace or one in a newer format.
 */
static void read_env(struct chunk *chunk, const char *text)
{
	const char *block = tsdl_find_block(text, "env") ?: strchrnul(text, '\0');
	g_autofree char *env = g_strdup(block);

	chunk->env_offset = block - text;
	chunk->prototypes = take_prototypes(env);
	tsdl_read_block(env, chunk->env);
	chunk->lttng = strcmp(chunk_env(chunk, "tracer_name"), "ltt");
	tsdl_read_block(tsdl_find_block(text, chunk->lttng ? "trace" : "clock"), chunk->env);
}

/* Fills in the env. Returns the text, which CTF 2 has none of; or NULL and @problem. */
static char *read_metadata(struct chunk *chunk, const char **problem)
{
	g_autofree char *path = g_build_filename(chunk->path, NAME_METADATA, NULL);
	size_t length;
	char *text;

	if (!g_file_get_contents(path, &text, &length, NULL)) {
		*problem = strerror(errno);
		return NULL;
	}
	if (g_str_has_prefix(text, "/*")) {
		chunk->seal = metadata_check_seal(text, length);
	} else if (source_is_ctf2(chunk->path)) {
		g_free(text);
		chunk->lttng = true;
		*problem = source_read_ctf2_env(chunk->path, chunk->env);
		return *problem ? NULL : g_strdup("CTF 2");
	} else if (file_has_magic(path, METADATA_PACKET_MAGIC)) {
		g_free(text);
		text = source_metadata(chunk->path);
		*problem = text ? NULL : source_error();
	}
	if (text)
		read_env(chunk, text);
	return text;
}

static bool is_stream(const struct chunk *chunk, const char *name, const char *path)
{
	struct stream_name stream;

	if (!chunk->lttng)
		return name_parse_stream(name, &stream) &&
		       (stream.id < MAX_CPUS || stream.id == LTT_STREAM_STATEDUMP);
	/* LTTng says CHANNEL_CPU. After a conversion any name may do, but not that of a backup. */
	return g_regex_match_simple("_[0-9]+$", name, G_REGEX_RAW, 0) ||
	       (file_has_magic(path, LTT_PACKET_MAGIC) && !strpbrk(name, ".~# "));
}

static void list_files(struct chunk *chunk)
{
	g_autoptr(GPtrArray) names = directory_list(chunk->path);

	for (unsigned int i = 0; names && i < names->len; i++) {
		const char *name = names->pdata[i];
		g_autofree char *path = g_build_filename(chunk->path, name, NULL);

		if (!strcmp(name, NAME_METADATA) || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
			continue;
		g_ptr_array_add(is_stream(chunk, name, path) ? chunk->streams : chunk->strays,
				g_strdup(name));
	}
}

/* Of a stream that is there both plain and compressed, the plain file is listed first. */
static void map_files(struct chunk *chunk)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	struct chunk_file file = { 0 };

	for (unsigned int i = 0; i < chunk->streams->len; i++) {
		file.mapping = mapped_open(chunk->path, chunk->streams->pdata[i]);
		if (file.mapping && g_hash_table_add(seen, GUINT_TO_POINTER(file.mapping->name.id)))
			g_array_append_val(chunk->files, file);
		else if (file.mapping)
			mapped_close(file.mapping);
	}
	g_ptr_array_set_size(chunk->streams, 0);
}

/* The order suits a running session, which writes each packet's checksum before the packet. */
static void open_streams(struct chunk *chunk, const char *text)
{
	map_files(chunk);
	checksums_load(&chunk->checksums, chunk->path,
		       *chunk_env(chunk, "checksums") ? chunk_env_int(chunk, "checksums") : -1);
	chunk->layout = layout_get(text, chunk->env_offset, chunk_abi(chunk),
				   &chunk->layout_problem);
	for_each_file(file, chunk)
		packets_sum_up(file->mapping, &chunk->checksums, &file->summary);
}

/* Whether it is a trace that we read. If not, this sets @problem as chunk_open() does. */
static bool is_readable(const struct chunk *chunk, const char *text, const char **problem)
{
	const char *tracer = chunk_env(chunk, "tracer_name");
	g_autofree char *other = NULL;

	if (!chunk->lttng && chunk_env_int(chunk, "trace_format") > TRACE_FORMAT)
		die("%s has trace format %s, and this lttreport reads format %d; use a newer one",
		    chunk->path, chunk_env(chunk, "trace_format"), TRACE_FORMAT);
	if (!*text) {
		*problem = "its metadata file is empty";
	} else if (!*chunk_env(chunk, "domain")) {
		*problem = is_chunk(chunk->path) ?
			   "it is CTF, but its metadata does not say of what" :
			   "its metadata is not CTF 1.8";
	} else if (strcmp(chunk_env(chunk, "domain"), "kernel")) {
		*problem = NULL;
	} else if (*tracer && !g_str_has_prefix(tracer, "ltt")) {
		other = g_strdup_printf("it is a trace of %s, and lttreport reads those of ltt and LTTng; babeltrace2 can print it",
					tracer);
		*problem = g_intern_string(other);
	} else {
		return true;
	}
	return false;
}

static struct chunk *chunk_new(const char *path)
{
	struct chunk *chunk = g_new0(struct chunk, 1);

	chunk->path = g_strdup(path);
	chunk->env = env_new();
	chunk->streams = g_ptr_array_new_with_free_func(g_free);
	chunk->strays = g_ptr_array_new_with_free_func(g_free);
	chunk->files = g_array_new(false, false, sizeof(struct chunk_file));
	return chunk;
}

struct chunk *chunk_of_session(const char *name, const char *metadata)
{
	struct chunk *chunk = chunk_new(name);
	const char *problem = NULL;

	read_env(chunk, metadata);
	if (is_readable(chunk, metadata, &problem))
		chunk->layout = layout_get(metadata, chunk->env_offset, chunk_abi(chunk), &problem);
	if (!chunk->layout)
		die("cannot read the kernel's description of its events: %s", problem);
	chunk->session = chunk_env(chunk, "session_uuid");
	return chunk;
}

struct chunk *chunk_open(const char *path, const char **problem)
{
	struct chunk *chunk = chunk_new(path);
	g_autofree char *text = read_metadata(chunk, problem);

	if (!text || !is_readable(chunk, text, problem)) {
		chunk_free(chunk);
		return NULL;
	}
	chunk->session = chunk_env(chunk, chunk->lttng ? "uuid" : "session_uuid");
	list_files(chunk);
	if (!chunk->lttng)
		open_streams(chunk, text);
	return chunk;
}

void chunk_free(struct chunk *chunk)
{
	for_each_file(file, chunk)
		mapped_close(file->mapping);
	g_array_unref(chunk->files);
	checksums_free(&chunk->checksums);
	g_ptr_array_unref(chunk->streams);
	g_ptr_array_unref(chunk->strays);
	g_clear_pointer(&chunk->prototypes, g_hash_table_unref);
	g_hash_table_unref(chunk->env);
	g_free(chunk->path);
	g_free(chunk);
}
