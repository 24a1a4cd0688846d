// SPDX-License-Identifier: GPL-2.0
#include "checksums.h"
#include "lib/names.h"

static int by_header(const void *a, const void *b)
{
	return compare(((const struct checksum *)a)->header, ((const struct checksum *)b)->header);
}

static int by_both(const void *a, const void *b)
{
	const struct checksum *x = a, *y = b;

	return by_header(a, b) ?: compare(x->events, y->events);
}

void checksums_load(struct checksums *checksums, const char *directory, s64 count)
{
	g_autofree char *path = g_build_filename(directory, NAME_CHECKSUMS, NULL);
	g_autofree char *bytes = NULL;
	struct checksum entry;
	size_t size = 0;

	checksums->exist = g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
			   g_file_get_contents(path, &bytes, &size, NULL);
	checksums->entries = g_array_new(false, false, sizeof(entry));
	for (size_t at = 0; at + sizeof(entry) <= size; at += sizeof(entry)) {
		memcpy(&entry, bytes + at, sizeof(entry));
		if (checksum_is_intact(&entry))
			g_array_append_val(checksums->entries, entry);
	}
	g_array_sort(checksums->entries, by_both);
	checksums->whole = checksums->exist && count >= 0 && checksums->entries->len >= count;
}

void checksums_free(struct checksums *checksums)
{
	if (checksums->entries)
		g_array_unref(checksums->entries);
}

static bool has(const struct checksums *checksums, struct checksum wanted, GCompareFunc order)
{
	return g_array_binary_search(checksums->entries, &wanted, order, NULL);
}

bool checksums_know(const struct checksums *checksums, const void *header)
{
	return has(checksums, checksum_make(header, "", 0), by_header);
}

bool checksums_match(const struct checksums *checksums, const void *header, const void *events,
		     size_t size)
{
	return has(checksums, checksum_make(header, events, size), by_both);
}
