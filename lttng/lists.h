/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The bridge's events. LTTng reads this once for each thing that it generates.
 *
 * An event named net_* must belong to the provider "net", of which there can be
 * only one. So ours takes the place of LTTng's, and has its events too.
 */
#include <trace/events/ltt/syscall.h>
#include <trace/events/ltt/all.h>

#ifdef CONFIG_NET
#include <instrumentation/events/net.h>
#include "probes/common/net.h"
#endif
