/* SPDX-License-Identifier: GPL-2.0 */
/* System V IPC. */

LTT_EVENT(ipc_msg_create, LTT_SCOPE_CALL,
	"A message queue was made, or found by its key; id is the result",
	TP_PROTO(int id, key_t key, int flags),
	TP_ARGS(id, key, flags),
	ltt_int(s32, id, id),
	ltt_hex(u32, key, key),
	ltt_oct(u32, flags, flags))

LTT_EVENT(ipc_sem_create, LTT_SCOPE_CALL,
	"A set of semaphores was made, or found by its key; id is the result",
	TP_PROTO(int id, key_t key, int flags, int nsems),
	TP_ARGS(id, key, flags, nsems),
	ltt_int(s32, id, id),
	ltt_hex(u32, key, key),
	ltt_oct(u32, flags, flags),
	ltt_int(s32, nsems, nsems))

LTT_EVENT(ipc_shm_create, LTT_SCOPE_CALL,
	"A shared memory segment was made, or found by its key; id is the result",
	TP_PROTO(int id, key_t key, int flags, size_t size),
	TP_ARGS(id, key, flags, size),
	ltt_int(s32, id, id),
	ltt_hex(u32, key, key),
	ltt_oct(u32, flags, flags),
	ltt_int(u64, size, size))
