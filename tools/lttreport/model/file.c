// SPDX-License-Identifier: GPL-2.0
/* Open files, their names and their inodes. */
#include <sys/stat.h>

#include "file.h"

struct inodes {
	GHashTable *files;
	GHashTable *directories;
};

/* The file types in a mode are the same on every architecture. */
bool file_is_socket(const struct file *file)
{
	return S_ISSOCK(file->mode) && file->path[0] != '/';
}

bool file_is_distinct(const struct file *file)
{
	return file->ino && !g_str_has_prefix(file->path, "anon_inode:");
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

struct inodes *inodes_new(void)
{
	struct inodes *inodes = g_new(struct inodes, 1);

	inodes->files = g_hash_table_new(inode_hash, inode_equal);
	inodes->directories = g_hash_table_new(NULL, NULL);
	return inodes;
}

void inodes_free(struct inodes *inodes)
{
	g_hash_table_unref(inodes->files);
	g_hash_table_unref(inodes->directories);
	g_free(inodes);
}

struct file *inodes_find(struct inodes *inodes, u32 dev, u64 ino)
{
	struct file key = { .dev = dev, .ino = ino };

	return g_hash_table_lookup(inodes->files, &key);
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

struct file *file_get(struct inodes *inodes, const char *path, u32 mode, u32 dev, u64 ino)
{
	struct file *file;

	if (S_ISSOCK(mode) && path[0] != '/')
		dev = 0;
	file = inodes_find(inodes, dev, ino);
	if (file && !strcmp(file->path, path))
		return file_ref(file);

	file = g_new(struct file, 1);
	*file = (struct file){
		.path = g_strdup(path),
		.mode = mode,
		.dev = dev,
		.ino = ino,
		.refs = 1,
		.inodes = inodes,
	};
	if (file_is_distinct(file))
		g_hash_table_add(inodes->files, file);
	if (S_ISDIR(mode))
		g_hash_table_add(inodes->directories, file);
	return file;
}

struct file *file_get_directory(struct inodes *inodes, const char *path)
{
	return file_get(inodes, path, S_IFDIR, 0, 0);
}

struct file *file_get_socket(struct inodes *inodes, u64 ino)
{
	char path[32];

	snprintf(path, sizeof(path), "socket:[%llu]", ino);
	return file_get(inodes, path, S_IFSOCK, 0, ino);
}

void file_put(struct file *file)
{
	if (!file || --file->refs)
		return;
	if (g_hash_table_lookup(file->inodes->files, file) == file)
		g_hash_table_remove(file->inodes->files, file);
	if (S_ISDIR(file->mode))
		g_hash_table_remove(file->inodes->directories, file);
	g_free(file->path);
	g_free(file->label);
	g_free(file->local);
	g_free(file->peer);
	g_free(file);
}

const char *file_name(const struct file *file)
{
	return file->label ?: file->path;
}

static void replace(char **string, char *value)
{
	g_free(*string);
	*string = value;
}

/* NULL or "" leaves an address as it is. */
void socket_set_addresses(struct file *file, const char *local, const char *peer)
{
	if (local && *local)
		replace(&file->local, g_strdup(local));
	if (peer && *peer)
		replace(&file->peer, g_strdup(peer));
	replace(&file->label, g_strconcat(file->path, file->local ? " at " : "",
					  file->local ?: "", file->peer ? " to " : "",
					  file->peer ?: "", NULL));
}

static bool move_under(struct file *file, const char *from, const char *to)
{
	size_t length = strlen(from);

	if (strncmp(file->path, from, length) || (file->path[length] && file->path[length] != '/'))
		return false;
	replace(&file->path, g_strconcat(to, file->path + length, NULL));
	return true;
}

/*
 * Other names are built on a directory's, so it follows a rename. Any other
 * file keeps the name that it was opened by.
 */
void inodes_rename(struct inodes *inodes, const char *from, const char *to, bool exchange)
{
	GHashTableIter iter;
	struct file *file;

	g_hash_table_iter_init(&iter, inodes->directories);
	while (g_hash_table_iter_next(&iter, (void **)&file, NULL))
		if (!move_under(file, from, to) && exchange)
			move_under(file, to, from);
}

/*
 * "link/../x" is not "x", so ".." is taken back only out of @base, in which
 * the kernel has resolved every link.
 */
void path_join(GString *out, const char *base, const char *name)
{
	bool absolute, resolved = true;
	size_t length;

	if (*name == '/')
		base = "/";
	else if (base && *base != '/')
		base = NULL;
	absolute = base;
	g_string_assign(out, absolute && base[1] ? base : "");

	for (; *name; name += length + !!name[length]) {
		length = strcspn(name, "/");
		if (!length || (length == 1 && *name == '.'))
			continue;
		if (absolute && resolved && length == 2 && !strncmp(name, "..", 2)) {
			if (out->len)
				g_string_truncate(out, strrchr(out->str, '/') - out->str);
			continue;
		}
		resolved = false;
		if (absolute || out->len)
			g_string_append_c(out, '/');
		g_string_append_len(out, name, length);
	}
	if (!out->len)
		g_string_assign(out, absolute ? "/" : ".");
}
