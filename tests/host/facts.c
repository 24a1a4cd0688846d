// SPDX-License-Identifier: GPL-2.0
/* In place of the files that look deep into the kernel: paths, mounts, identities, prototypes. */
#include "fs/mounts.h"
#include "fs/path.h"
#include "schema/identity.h"
#include "schema/prototypes.h"
#include "schema/values.h"
#include "statedump/mountinfo.h"
#include "world.h"

#define NUMBER(name)	world_source.number(name)

u8 ltt_register_counts[LTT_REGISTER_COUNTS];

/* Every call has at least one, so that each entry is followed by its registers. */
void ltt_prototypes_load(void)
{
	for (unsigned int id = 0; id < LTT_SYSCALL_SLOTS; id++)
		ltt_register_counts[id] = 1 + id % LTT_REGISTERS_MAX;
}

void ltt_prototypes_write(struct seq_buf *out)
{
}

bool ltt_root_is_hosts(const struct path *root)
{
	return NUMBER("host") % 2;
}

bool ltt_place_is_needed(struct ltt_place *place, const struct path *path, const char *name)
{
	*place = *world_place("place");
	return !place->host || place->deleted;
}

void ltt_place_get(struct ltt_place *place, struct ltt_path *buffer, struct dentry *dentry)
{
	const struct ltt_place *any = world_place("place");

	buffer->heap = NULL;
	place->dev = any->dev;
	place->fs_type = any->fs_type;
	place->fs_path = any->fs_path;
}

bool ltt_endpoints_read(struct ltt_endpoints *ends, const struct file *file)
{
	*ends = *world_endpoints("local");
	return true;
}

void ltt_credentials_read(struct ltt_credentials *ids, struct task_struct *task)
{
	*ids = (struct ltt_credentials){
		NUMBER("uid"), NUMBER("euid"), NUMBER("suid"), NUMBER("fsuid"), NUMBER("gid"),
		NUMBER("egid"), NUMBER("sgid"), NUMBER("fsgid"), NUMBER("effective"),
		NUMBER("permitted"),
	};
}

bool ltt_namespaces_read(struct ltt_namespaces *ids, struct task_struct *task)
{
	*ids = (struct ltt_namespaces){
		NUMBER("user"), NUMBER("mnt"), NUMBER("pid"), NUMBER("children"), NUMBER("net"),
		NUMBER("uts"), NUMBER("ipc"), NUMBER("cgroup"), NUMBER("time"),
	};
	return true;
}

bool ltt_namespaces_are_new(void)
{
	return false;
}

int ltt_host_mounts(int (*visit)(void *data, const struct ltt_mount *mount, int parent_id),
		    void *data)
{
	unsigned int count = world_source.count("mounts");
	int err = 0;

	while (count-- && !err)
		err = visit(data, world_mount("point"), NUMBER("parent_id"));
	return err;
}
