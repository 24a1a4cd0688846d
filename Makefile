# SPDX-License-Identifier: GPL-2.0
#
#   make                    the default kernel, and the commands in build/bin
#   make tools              the commands alone
#   make deps               install the Debian packages that anything here needs
#   make demo [CMD='...']   trace a command in a guest and show the result
#   make test [DEBUG=1] [TESTS='pytest arguments']
#   make lint
#   make bench
#   make clean              remove build/; the kernel cache stays
#
# LTT_NO_BUILD=1 uses the kernels in build/kernel as they are.

MAKEFLAGS += --no-print-directory

C_TOOLS := lttctl lttreport
FLAVOUR := $(if $(filter 1,$(DEBUG)),debug,default)

# CMD is shell code: it must reach the demo without make ever expanding it.
ifeq ($(origin CMD),command line)
export LTT_DEMO_CMD := $(value CMD)
unexport CMD
MAKEOVERRIDES :=
endif

.PHONY: all kernel tools $(C_TOOLS) lttvm programs deps demo test lint bench clean

all: kernel tools

kernel:
ifneq ($(LTT_NO_BUILD),1)
	@scripts/build-kernel $(FLAVOUR)
endif

tools: $(C_TOOLS) lttvm

$(C_TOOLS):
	@$(MAKE) -C tools/$@

lttvm:
	@mkdir -p build/bin
	@ln -sfn ../../tools/lttvm/__main__.py build/bin/lttvm

programs:
	@$(MAKE) -C tests

deps:
	@scripts/install-deps

# These build in their recipes, since under -j a prerequisite would not wait
# for the packages.
demo:
	@scripts/install-deps build run
	@$(MAKE) all
	@scripts/demo

test:
	@scripts/install-deps build run test
	@$(MAKE) all programs
	@/usr/bin/python3 -m pytest --flavour=$(FLAVOUR) $(TESTS)

lint:
	@scripts/install-deps build test lint
	@scripts/lint

bench:
	@scripts/install-deps build run bench
	@$(MAKE) all
	@bench/run

clean:
	rm -rf build
