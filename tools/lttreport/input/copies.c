// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>

#include "chunk.h"
#include "copies.h"

/* Enough of a stream for its first packet's header, with its times and its number. */
#define HEAD_SIZE	128

/* The time that one chunk covers of one CPU. */
struct cover {
	const struct chunk *chunk;
	u32 cpu;
	u64 begin, end;
};

/* The same for two chunks of a session only if they hold the same packets. For g_free(). */
static char *fingerprint(const struct chunk *chunk)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
	const GPtrArray *names = chunk->streams;
	u8 head[HEAD_SIZE];
	struct stat st;

	for_each_file(file, chunk) {
		const struct summary *all = &file->summary;
		const u64 facts[] = { file->mapping->name.id, all->bytes, all->begin, all->end };

		g_checksum_update(sum, (const u8 *)facts, sizeof(facts));
	}
	for (unsigned int i = 0; i < names->len; i++) {
		g_autofree char *path = g_build_filename(chunk->path, names->pdata[i], NULL);
		FILE *file = fopen(path, "re");

		if (!file)
			continue;
		g_checksum_update(sum, names->pdata[i], -1);
		if (!fstat(fileno(file), &st))
			g_checksum_update(sum, (const u8 *)&st.st_size, sizeof(st.st_size));
		g_checksum_update(sum, head, (gssize)fread(head, 1, sizeof(head), file));
		fclose(file);
	}
	return g_strdup(g_checksum_get_string(sum));
}

static void drop_identical(GPtrArray *chunks, GPtrArray *notes)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autofree char *first = NULL;
	unsigned int dropped = 0;

	for (unsigned int i = 0; i < chunks->len; i++) {
		struct chunk *chunk = chunks->pdata[i];
		g_autofree char *key = fingerprint(chunk);
		const struct chunk *original = g_hash_table_lookup(seen, key);

		if (!original || !(chunk->streams->len + chunk->files->len)) {
			g_hash_table_insert(seen, g_steal_pointer(&key), chunk);
			continue;
		}
		if (!dropped++)
			first = g_strdup_printf("%s is a copy of %s", chunk->path, original->path);
		chunk_free(g_ptr_array_remove_index(chunks, i--));
	}
	if (dropped == 1)
		g_ptr_array_add(notes, g_strdup_printf("%s, and is left out", first));
	else if (dropped)
		g_ptr_array_add(notes, g_strdup_printf("%s; all %u such copies are left out",
						       first, dropped));
}

static void add_covers(GArray *covers, const struct chunk *chunk)
{
	for_each_file(file, chunk) {
		const struct cover cover = {
			chunk, file->mapping->name.id, file->summary.begin, file->summary.end
		};

		if (cover.begin < cover.end)
			g_array_append_val(covers, cover);
	}
}

static int by_cpu_and_time(const void *a, const void *b)
{
	const struct cover *x = a, *y = b;

	return compare(x->cpu, y->cpu) ?: compare(x->begin, y->begin);
}

/* As between a trace and its repaired copy, or a copy that was made while it grew. */
static void refuse_overlaps(const GPtrArray *chunks)
{
	g_autoptr(GArray) covers = g_array_new(false, false, sizeof(struct cover));

	for (unsigned int i = 0; i < chunks->len; i++)
		add_covers(covers, chunks->pdata[i]);
	g_array_sort(covers, by_cpu_and_time);
	for (unsigned int i = 1; i < covers->len; i++) {
		const struct cover *later = &g_array_index(covers, struct cover, i);
		const struct cover *earlier = later - 1;

		if (later->cpu == earlier->cpu && later->begin < earlier->end)
			die("%s and %s are different copies of the same part of a session; name only one",
			    earlier->chunk->path, later->chunk->path);
	}
}

void chunks_drop_copies(GPtrArray *chunks, GPtrArray *notes)
{
	if (chunks->len < 2)
		return;
	drop_identical(chunks, notes);
	/* libbabeltrace2 itself reads each of LTTng's packets only once. */
	if (!((struct chunk *)chunks->pdata[0])->lttng)
		refuse_overlaps(chunks);
}
