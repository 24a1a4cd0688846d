// SPDX-License-Identifier: GPL-2.0
/* The host's mounts, by which a reader finds the host's name for a container's file. */
#include "mountinfo.h"
#include "mounts.h"
#include "schema/values.h"

LTT_DUMP_EVENT(statedump_mount,
	"A mount that process 1 sees; as fs_attach",
	TP_PROTO(const struct ltt_mount *mount, int parent_id),
	LTT_FS_MOUNTED(mount),
	ltt_int(s32, parent_id, parent_id));

struct ltt_event *const ltt_dump_mount_events[] = {
	&ltt_event_statedump_mount,
	NULL
};

static int dump_mount(void *data, const struct ltt_mount *mount, int parent_id)
{
	struct ltt_dump *dump = data;
	int err = ltt_dump_make_room(dump);

	if (!err)
		ltt_dump_write(dump, statedump_mount, mount, parent_id);
	return err;
}

int ltt_dump_mounts(struct ltt_dump *dump)
{
	return ltt_dump_wants(dump, statedump_mount) ? ltt_host_mounts(dump_mount, dump) : 0;
}
