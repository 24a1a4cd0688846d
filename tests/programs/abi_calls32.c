// SPDX-License-Identifier: GPL-2.0
#include "abi_calls.c"
