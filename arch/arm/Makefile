# SPDX-License-Identifier: GPL-2.0

ltt-arch-builtin := arch/arm/code.o arch/arm/entry.o

ltt-unistd := uapi/asm/unistd.h
