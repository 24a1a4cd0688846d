# SPDX-License-Identifier: GPL-2.0

obj-y += arch/arm/entry.o

ltt-unistd := uapi/asm/unistd.h
