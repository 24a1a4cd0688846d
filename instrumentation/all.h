/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every list of LTT_EVENT. The lists have no include guards: each is read once
 * for every thing that is made from it.
 */
#include "mode.h"
#include "fs.h"
#include "net.h"
#include "mm.h"
#include "ipc.h"
#include "mark.h"
