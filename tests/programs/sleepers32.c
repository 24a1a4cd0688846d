// SPDX-License-Identifier: GPL-2.0
#include "sleepers.c"
