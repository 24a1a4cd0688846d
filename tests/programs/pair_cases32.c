// SPDX-License-Identifier: GPL-2.0
#include "pair_cases.c"
