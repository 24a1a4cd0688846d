// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>

#include "sorter.h"

#define BLOCK_SIZE	(64 << 10)
#define MAX_BUFFERED	(16 << 20)
#define NR_RECENT	509

/* Whole rows of one group, in the file. */
struct block {
	u64 offset, size;
};

/* A row is a byte, so that none is empty, and then each cell that is not in the group's key. */
struct group {
	GString *key;
	GArray *blocks;
	GString *tail;		/* the rows after those; NULL if there are none */
};

struct sorter {
	struct ordering ordering;
	u8 stored[MAX_TABLE_COLUMNS];
	unsigned int nr_stored;
	GPtrArray *groups;
	GHashTable *by_key;
	struct group *recent[NR_RECENT];	/* a cache of that */
	GString *scratch;	/* a key, or the block that is being read */
	size_t buffered;
	int fd;			/* -1 until the first block is written */
	u64 size;

	unsigned int group, block;	/* the next ones to read */
	const char *at, *end;
	struct cell cells[MAX_TABLE_COLUMNS];
};

static __always_inline void encode(GString *out, const struct cell *cell)
{
	const size_t size = cell->kind == CELL_TEXT ? strlen(cell->text) + 1 :
			    cell->kind == CELL_INTEGER ? sizeof(cell->integer) : 0;
	char *at = text_grow(out, 1 + size);

	*at = cell->kind;
	if (cell->kind == CELL_TEXT)
		memcpy(at + 1, cell->text, size);
	else if (cell->kind == CELL_INTEGER)
		memcpy(at + 1, &cell->integer, sizeof(cell->integer));
}

/* Returns what follows. */
static __always_inline const char *decode(const char *at, struct cell *cell)
{
	cell->kind = (u8)*at++;
	if (cell->kind == CELL_TEXT) {
		cell->text = at;
		return at + strlen(at) + 1;
	}
	if (cell->kind == CELL_NULL)
		return at;
	memcpy(&cell->integer, at, sizeof(cell->integer));
	return at + sizeof(cell->integer);
}

static void group_free(void *data)
{
	struct group *group = data;

	g_string_free(group->key, true);
	g_array_unref(group->blocks);
	if (group->tail)
		g_string_free(group->tail, true);
	g_free(group);
}

struct sorter *sorter_new(u32 columns, const struct ordering *ordering)
{
	struct sorter *sorter = g_new(struct sorter, 1);

	*sorter = (struct sorter){
		.ordering = *ordering,
		.groups = g_ptr_array_new_with_free_func(group_free),
		.by_key = g_hash_table_new((GHashFunc)g_string_hash, (GEqualFunc)g_string_equal),
		.scratch = g_string_new(NULL),
		.fd = -1,
	};
	for (unsigned int i = 0; i < ordering->count; i++)
		columns &= ~(1U << ordering->terms[i].column);
	for (unsigned int column = 0; column < MAX_TABLE_COLUMNS; column++)
		if (columns >> column & 1)
			sorter->stored[sorter->nr_stored++] = column;
	return sorter;
}

void sorter_free(struct sorter *sorter)
{
	if (sorter->fd >= 0)
		close(sorter->fd);
	g_hash_table_unref(sorter->by_key);
	g_ptr_array_unref(sorter->groups);
	g_string_free(sorter->scratch, true);
	g_free(sorter);
}

/* Where SQLite puts its own, since /tmp is often in memory. */
static const char *temporary_directory(void)
{
	return g_getenv("TMPDIR") ?: access("/var/tmp", W_OK) ? "/tmp" : "/var/tmp";
}

static _Noreturn void die_of_file(void)
{
	die("cannot use a temporary file in %s: %s; TMPDIR can name another place",
	    temporary_directory(), strerror(errno));
}

static void write_tail(struct sorter *sorter, struct group *group)
{
	g_autoptr(GString) tail = g_steal_pointer(&group->tail);
	g_autofree char *path = NULL;

	if (!tail)
		return;
	if (sorter->fd < 0) {
		path = g_build_filename(temporary_directory(), "lttreport-XXXXXX", NULL);
		sorter->fd = g_mkstemp(path);
		if (sorter->fd < 0 || unlink(path))
			die_of_file();
	}
	for (ssize_t done = 0, written; done < (ssize_t)tail->len; done += written) {
		written = write(sorter->fd, tail->str + done, tail->len - done);
		if (written < 0)
			die_of_file();
	}
	g_array_append_vals(group->blocks, &(struct block){ sorter->size, tail->len }, 1);
	sorter->size += tail->len;
	sorter->buffered -= tail->len;
}

/* Much cheaper than a hash of the whole key, and it tells most keys apart. */
static inline u32 glance_at(const GString *key)
{
	const u8 *bytes = (const u8 *)key->str;

	if (key->len < 2)
		return 0;
	return key->len << 24 | bytes[1] << 16 | bytes[key->len / 2] << 8 | bytes[key->len - 2];
}

static struct group *group_of(struct sorter *sorter, const struct cell *cells)
{
	GString *key = sorter->scratch;
	struct group *group, **recent;

	key->len = 0;
	for (unsigned int i = 0; i < sorter->ordering.count; i++)
		encode(key, &cells[sorter->ordering.terms[i].column]);
	recent = &sorter->recent[glance_at(key) % NR_RECENT];
	group = *recent;
	if (G_LIKELY(group && group->key->len == key->len &&
		     !memcmp(group->key->str, key->str, key->len)))
		return group;
	group = g_hash_table_lookup(sorter->by_key, key);
	if (!group) {
		group = g_new0(struct group, 1);
		group->key = g_string_new_len(key->str, key->len);
		group->blocks = g_array_new(false, false, sizeof(struct block));
		g_hash_table_insert(sorter->by_key, group->key, group);
		g_ptr_array_add(sorter->groups, group);
	}
	*recent = group;
	return group;
}

void sorter_add(struct sorter *sorter, const struct cell *cells)
{
	struct group *group = group_of(sorter, cells);
	GString *tail = group->tail ?: g_string_new(NULL);
	const size_t before = tail->len;

	group->tail = tail;
	*text_grow(tail, 1) = '\0';
	for (unsigned int i = 0; i < sorter->nr_stored; i++)
		encode(tail, &cells[sorter->stored[i]]);
	sorter->buffered += tail->len - before;
	if (tail->len >= BLOCK_SIZE)
		write_tail(sorter, group);
	if (sorter->buffered < MAX_BUFFERED)
		return;
	for (unsigned int i = 0; i < sorter->groups->len; i++)
		write_tail(sorter, sorter->groups->pdata[i]);
}

/* As SQLite sorts. The cells of one column have one type, or are NULL. */
static int by_key(const void *a, const void *b, void *data)
{
	const char *one = (*(struct group *const *)a)->key->str;
	const char *other = (*(struct group *const *)b)->key->str;
	const struct ordering *ordering = data;

	for (unsigned int i = 0; i < ordering->count; i++) {
		struct cell x = { 0 }, y = { 0 };
		int order;

		one = decode(one, &x);
		other = decode(other, &y);
		order = compare(x.kind, y.kind) ?:
			x.kind == CELL_TEXT ? strcmp(x.text, y.text) :
				compare(x.integer, y.integer);
		if (order)
			return ordering->terms[i].descending ? -order : order;
	}
	return 0;
}

void sorter_rewind(struct sorter *sorter)
{
	g_ptr_array_sort_with_data(sorter->groups, by_key, &sorter->ordering);
	sorter->group = 0;
	sorter->block = 0;
	sorter->at = NULL;
	sorter->end = NULL;
}

static bool next_block(struct sorter *sorter)
{
	const struct group *group;
	const struct block *block;
	const GString *rows = sorter->scratch;
	const char *key;

	if (sorter->group == sorter->groups->len)
		return false;
	group = sorter->groups->pdata[sorter->group];
	key = group->key->str;
	for (unsigned int i = 0; i < sorter->ordering.count; i++)
		key = decode(key, &sorter->cells[sorter->ordering.terms[i].column]);
	if (sorter->block < group->blocks->len) {
		block = &g_array_index(group->blocks, struct block, sorter->block++);
		g_string_set_size(sorter->scratch, block->size);
		if (pread(sorter->fd, rows->str, block->size,
			  block->offset) != (ssize_t)block->size)
			die_of_file();
	} else {
		rows = group->tail ?: text_clear(sorter->scratch);
		sorter->group++;
		sorter->block = 0;
	}
	sorter->at = rows->str;
	sorter->end = rows->str + rows->len;
	return true;
}

const struct cell *sorter_next(struct sorter *sorter)
{
	while (sorter->at == sorter->end)
		if (!next_block(sorter))
			return NULL;
	sorter->at++;
	for (unsigned int i = 0; i < sorter->nr_stored; i++)
		sorter->at = decode(sorter->at, &sorter->cells[sorter->stored[i]]);
	return sorter->cells;
}
