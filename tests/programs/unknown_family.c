// SPDX-License-Identifier: GPL-2.0
/* Asks for a kind of socket that the kernel lacks, so that it runs modprobe. */
#include <sys/socket.h>

#include "truth.h"

int main(void)
{
	note("socket family=%d", AF_APPLETALK);
	return socket(AF_APPLETALK, SOCK_DGRAM, 0) >= 0;
}
