// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>

#include "place.h"

/* Any write changes a file's ctime, and no program can set that back. */
static bool add_file(GChecksum *sum, const char *path)
{
	struct stat file;
	u64 facts[4];

	if (stat(path, &file))
		return false;
	facts[0] = file.st_ino;
	facts[1] = file.st_size;
	facts[2] = file.st_ctim.tv_sec;
	facts[3] = file.st_ctim.tv_nsec;
	g_checksum_update(sum, (const u8 *)facts, sizeof(facts));
	return true;
}

static bool add_chunk(GChecksum *sum, const struct chunk *chunk)
{
	g_autofree char *metadata = g_build_filename(chunk->path, NAME_METADATA, NULL);
	g_autofree char *checksums = g_build_filename(chunk->path, NAME_CHECKSUMS, NULL);

	for_each_file(file, chunk)
		if (!add_file(sum, file->mapping->path))
			return false;
	return add_file(sum, metadata) && (!chunk->checksums.exist || add_file(sum, checksums));
}

bool index_place_find(struct index_place *place, const struct trace *trace, bool files)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
	const struct chunk *first = trace->chunks->pdata[0];
	size_t size = sizeof(place->key.digest);

	*place = (struct index_place){
		.directory = first->path,
		.layout = first->layout,
		.size_limit = trace_index_limit(trace),
	};
	if (!place->size_limit || trace->lttng || !trace_is_complete(trace) ||
	    !add_file(sum, "/proc/self/exe"))
		return false;
	for (unsigned int i = 0; i < trace->chunks->len; i++) {
		const struct chunk *chunk = trace->chunks->pdata[i];

		if (chunk->layout != first->layout || !add_chunk(sum, chunk))
			return false;
	}
	g_checksum_get_digest(sum, place->key.digest, &size);
	place->path = g_build_filename(first->path, files ? NAME_FILES_INDEX : NAME_INDEX, NULL);
	return true;
}

void index_place_clear(struct index_place *place)
{
	g_clear_pointer(&place->path, g_free);
}
