// SPDX-License-Identifier: GPL-2.0
/* Open files, their names and their inodes. */
#include <sys/stat.h>

#include "file.h"
#include "path.h"

#define NR_RECENT	256

struct inodes {
	GHashTable *files;
	struct file *recent[NR_RECENT];	/* a cache of those, by inode number */
	GTree *by_path;		/* those with a full path, so that a directory's lie together */
	u64 deletions;
};

/* The file types in a mode are the same on every architecture. */
bool file_is_socket(const struct file *file)
{
	return S_ISSOCK(file->mode) && (*file->path == 's' || !path_start(file->path));
}

bool file_is_distinct(const struct file *file)
{
	return file->ino && (*file->path != 'a' || !g_str_has_prefix(file->path, "anon_inode:"));
}

/* The events of sockets give no device, so none is kept for them. */
bool file_has_inode(const struct file *file, u32 dev, u64 ino)
{
	return file->ino == ino && (file->dev == dev || file_is_socket(file));
}

static unsigned int inode_hash(const void *key)
{
	return g_int64_hash(&((const struct file *)key)->ino);
}

static gboolean inode_equal(const void *a, const void *b)
{
	const struct file *x = a, *y = b;

	return x->ino == y->ino && x->dev == y->dev;
}

static int by_path(const void *a, const void *b)
{
	const struct file *x = a, *y = b;

	/* A key for a search has no references, and comes before the files of its name. */
	return strcmp(x->path, y->path) ?: compare(!!x->refs, !!y->refs) ?: compare(x, y);
}

struct inodes *inodes_new(void)
{
	struct inodes *inodes = g_new0(struct inodes, 1);

	inodes->files = g_hash_table_new(inode_hash, inode_equal);
	inodes->by_path = g_tree_new(by_path);
	return inodes;
}

void inodes_free(struct inodes *inodes)
{
	g_hash_table_unref(inodes->files);
	g_tree_unref(inodes->by_path);
	g_free(inodes);
}

struct file *inodes_find(struct inodes *inodes, u32 dev, u64 ino)
{
	struct file **recent = &inodes->recent[ino % NR_RECENT];

	if (!*recent || (*recent)->ino != ino || (*recent)->dev != dev)
		*recent = g_hash_table_lookup(inodes->files,
					      &(struct file){ .dev = dev, .ino = ino });
	return *recent;
}

struct file *inodes_find_socket(struct inodes *inodes, u64 ino)
{
	return inodes_find(inodes, 0, ino);
}

struct file *file_ref(struct file *file)
{
	if (file)
		file->refs++;
	return file;
}

static void list(struct file *file)
{
	if (file->listed || !path_start(file->path))
		return;
	g_tree_insert(file->inodes->by_path, file, file);
	file->listed = true;
}

void file_hold_name(struct file *file)
{
	if (file->listed)
		g_tree_remove(file->inodes->by_path, file);
	file->listed = false;
}

static void relabel(struct file *file)
{
	g_free(file->label);
	file->label = file->deleted ? g_strconcat(file->path, DELETED_SUFFIX, NULL) : NULL;
}

struct file *file_get(struct inodes *inodes, const char *path, bool deleted, u32 mode, u32 dev,
		      u64 ino)
{
	size_t length = strlen(path);
	struct file *file;

	if (S_ISSOCK(mode) && !path_start(path))
		dev = 0;
	deleted &= g_str_has_suffix(path, DELETED_SUFFIX);
	length -= deleted ? strlen(DELETED_SUFFIX) : 0;
	file = inodes_find(inodes, dev, ino);
	if (file && !strncmp(file->path, path, length) && !file->path[length] &&
	    (deleted || !file->deleted)) {
		file_ref(file);
	} else {
		file = g_new(struct file, 1);
		*file = (struct file){
			.path = g_strndup(path, length),
			.mode = mode,
			.dev = dev,
			.ino = ino,
			.unnamed = deleted,
			.refs = 1,
			.inodes = inodes,
		};
		inodes->recent[ino % NR_RECENT] = NULL;
		if (file_is_distinct(file))
			g_hash_table_add(inodes->files, file);
	}
	if (deleted && !file->deleted) {
		file->deleted = length;
		relabel(file);
	}
	list(file);
	return file;
}

struct file *file_get_socket(struct inodes *inodes, u64 ino)
{
	struct file *known = inodes_find_socket(inodes, ino);
	char path[32];

	if (known && file_is_socket(known))
		return file_ref(known);
	snprintf(path, sizeof(path), "socket:[%llu]", ino);
	return file_get(inodes, path, false, S_IFSOCK, 0, ino);
}

void file_put(struct file *file)
{
	if (!file)
		return;
	if (file->refs == 1)
		file_hold_name(file);
	if (--file->refs)
		return;
	if (inodes_find(file->inodes, file->dev, file->ino) == file)
		g_hash_table_remove(file->inodes->files, file);
	file->inodes->recent[file->ino % NR_RECENT] = NULL;
	g_free(file->path);
	g_free(file->label);
	g_free(file->socket);
	g_free(file);
}

const char *file_name(const struct file *file)
{
	return file->label ?: file->path;
}

const char *file_key(const struct file *file)
{
	return file->deleted && !file->unnamed ? file->path : file_name(file);
}

static void gather(struct inodes *inodes, const char *start, bool exactly, GPtrArray *found)
{
	const struct file key = { .path = (char *)start };

	for (GTreeNode *node = g_tree_lower_bound(inodes->by_path, &key); node;
	     node = g_tree_node_next(node)) {
		struct file *file = g_tree_node_key(node);

		if (exactly ? strcmp(file->path, start) : !g_str_has_prefix(file->path, start))
			break;
		g_ptr_array_add(found, file);
	}
}

/* The files at or below @top, but for those of an earlier thing that had its name. */
static GPtrArray *files_under(struct inodes *inodes, const char *top)
{
	g_autofree char *inside = g_strconcat(top, g_str_has_suffix(top, "/") ? "" : "/", NULL);
	GPtrArray *found = g_ptr_array_new();

	if (strcmp(inside, top))
		gather(inodes, top, true, found);
	gather(inodes, inside, false, found);
	for (unsigned int i = 0; i < found->len; i++) {
		const struct file *file = found->pdata[i];

		if (file->deleted && file->deleted <= strlen(top))
			g_ptr_array_remove_index_fast(found, i--);
	}
	return found;
}

/* Takes over @path. The caller must list the file again. */
static void move(struct file *file, char *path)
{
	file_hold_name(file);
	if (file->deleted)
		file->deleted += strlen(path) - strlen(file->path);
	g_free(file->path);
	file->path = path;
	relabel(file);
}

void inodes_rename(struct inodes *inodes, const GPtrArray *pairs)
{
	g_autoptr(GPtrArray) moved = g_ptr_array_new();

	for (unsigned int pair = 0; pair < pairs->len; pair += 2) {
		const char *from = pairs->pdata[pair], *to = pairs->pdata[pair + 1];
		g_autoptr(GPtrArray) found = files_under(inodes, from);

		for (unsigned int i = 0; i < found->len; i++) {
			struct file *file = found->pdata[i];

			move(file, path_moved(file->path, from, to));
			g_ptr_array_add(moved, file);
		}
	}
	for (unsigned int i = 0; i < moved->len; i++)
		list(moved->pdata[i]);
}

void inodes_rename_each(struct inodes *inodes, const char *top,
			char *(*new_name)(void *data, const char *name), void *data)
{
	g_autoptr(GPtrArray) found = files_under(inodes, top);

	for (unsigned int i = 0; i < found->len; i++) {
		struct file *file = found->pdata[i];
		char *path = new_name(data, file->path);

		if (path) {
			move(file, path);
			list(file);
		}
	}
}

static const struct file *file_at(struct inodes *inodes, const char *path)
{
	g_autoptr(GPtrArray) found = g_ptr_array_new();

	gather(inodes, path, true, found);
	for (unsigned int i = 0; i < found->len; i++) {
		const struct file *file = found->pdata[i];

		if (file->ino && !file->deleted)
			return file;
	}
	return NULL;
}

struct file *inodes_find_deleted(struct inodes *inodes, const char *name)
{
	g_autofree char *path = g_strndup(name, MAX(strlen(name), strlen(DELETED_SUFFIX)) -
						strlen(DELETED_SUFFIX));
	g_autoptr(GPtrArray) found = g_ptr_array_new();

	gather(inodes, path, true, found);
	for (unsigned int i = 0; i < found->len; i++)
		if (((struct file *)found->pdata[i])->deleted)
			return found->pdata[i];
	return NULL;
}

bool inodes_are_linked(struct inodes *inodes, const char *one, const char *other)
{
	const struct file *first = file_at(inodes, one), *second = file_at(inodes, other);

	return first && second && inode_equal(first, second);
}

void inodes_delete(struct inodes *inodes, const char *path)
{
	g_autoptr(GPtrArray) found = files_under(inodes, path);

	for (unsigned int i = 0; i < found->len; i++) {
		struct file *file = found->pdata[i];

		file->deleted = strlen(path);
		relabel(file);
	}
	inodes->deletions += found->len;
}

u64 inodes_deletions(const struct inodes *inodes)
{
	return inodes->deletions;
}

void inodes_forget_directories(struct inodes *inodes)
{
	g_autoptr(GPtrArray) found = g_ptr_array_new();

	gather(inodes, "", false, found);
	for (unsigned int i = 0; i < found->len; i++) {
		struct file *file = found->pdata[i];

		if (S_ISDIR(file->mode) && strcmp(file->path, "/")) {
			file_hold_name(file);
			file->path[0] = '\0';
		}
	}
}
