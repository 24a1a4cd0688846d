/* SPDX-License-Identifier: GPL-2.0 */
/* Memory. */

LTT_EVENT(mm_mmap, LTT_SCOPE_CALL,
	"Memory was mapped; filename is the full path of its file, if it has one",
	TP_PROTO(int fd, const char *path, u32 dev, u64 ino,
		 const struct ltt_mapping *map, unsigned long ret),
	TP_ARGS(fd, path, dev, ino, map, ret),
	ltt_hex(u64, address, IS_ERR_VALUE(ret) ? 0 : ret),
	ltt_int(u64, length, map->length),
	ltt_hex(u32, prot, map->prot),
	ltt_hex(u32, flags, map->flags),
	ltt_int(s32, fd, fd),
	ltt_int(u64, offset, map->offset),
	ltt_string(filename, path),
	ltt_int(u32, dev, dev),
	ltt_int(u64, ino, ino),
	ltt_int(s32, ret, IS_ERR_VALUE(ret) ? ret : 0))
