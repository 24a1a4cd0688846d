/* SPDX-License-Identifier: GPL-2.0 */
/* What kernel/features.sh would find, of that which the host build uses. */
#define LTT_HAVE_CPUS_GUARD	1
#define LTT_HAVE_CT_RCU_WATCHING 1
#define LTT_HAVE_CT_STATE_IDLE	1
#define LTT_HAVE_FS_LOCK	1
#define LTT_HAVE_RELAY_PADDING	1
#define LTT_HAVE_SOCK_LENGTH	1
#define LTT_HAVE_VICTIM_TASK	1
