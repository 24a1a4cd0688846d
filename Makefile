# SPDX-License-Identifier: GPL-2.0
#
#   make                    a kernel, and the commands in build/bin
#   make tools              the commands alone
#   make deps               install the Debian packages that a target needs
#   make demo [CMD='...']   trace a command in a guest and show the result
#   make test [TESTS='pytest arguments']
#   make test SANITIZE=1    the tools' tests, with the tools under ASan and UBSan
#   make fuzz [FUZZ_SECONDS=60] [FUZZ_TARGETS='...']
#   make fuzz-short         the same with a fixed number of inputs, for CI
#   make test-all           the tests on every target and kernel
#   make stress [SEED=N] [DURATION=30min] [TESTS='pytest arguments']
#   make stress-short       the part of it that CI runs
#   make export [OUT=DIR] [KDIR=DIR] [SIGNOFF=1]
#                           the series, for "git am"
#   make apply KDIR=DIR     patch a kernel tree; "unapply" undoes it
#   make lttng [KDIR=DIR [OUT=DIR] [PROBES='...']]
#                           lttng-modules and the bridge, for lttvm or for DIR
#   make check-configs      compile under other kernel configurations
#   make install [PREFIX=/usr/local] [DESTDIR=DIR]; "uninstall" undoes it
#   make install-tools      the same without lttvm, so without a kernel
#   make deb [CONFIG=FILE]  Debian packages: deb-tools, deb-vm and deb-kernel
#   make check-install      try both kinds of installation
#   make lint
#   make bench [PARTS='peers ...']
#   make clean              remove build/; the kernel cache stays
#
# ARCH=x86_64, KERNEL=6.12 and FLAVOUR=default choose the kernel, and DEBUG=1
# is short for FLAVOUR=debug. LTT_NO_BUILD=1 uses build/kernel as it is.

MAKEFLAGS += --no-print-directory

include scripts/target.mk

VERSIONS := $(subst $(comma), ,$(KERNELS))
override KERNEL := $(call argument,KERNEL,6.12)
ifneq ($(words $(KERNEL)) $(filter $(VERSIONS),$(KERNEL)),1 $(KERNEL))
$(error no kernel '$(KERNEL)' for $(ARCH); there are: $(VERSIONS))
endif
FLAVOUR := $(if $(filter 1,$(DEBUG)),debug,default)

PREFIX ?= /usr/local
# Other projects keep these in the environment.
CONFIG :=
KDIR :=
OUT :=
PROBES :=
SEED :=
DURATION :=
PARTS :=

CHOICE := ARCH=$(ARCH) KERNEL=$(KERNEL) FLAVOUR=$(FLAVOUR)
TARGET_DEPS := $(ARCH) linux-$(KERNEL)
C_TOOLS := lttctl lttreport

# CMD is shell code: it must reach the demo without make ever expanding it.
ifeq ($(origin CMD),command line)
export LTT_DEMO_CMD := $(value CMD)
unexport CMD
MAKEOVERRIDES :=
endif

# $(call path,NAME): the variable as one word for the shell. Not every shell
# expands the tilde in NAME=~/dir.
quote = '$(subst ','\'',$1)'
path = $(if $(filter ~ ~/%,$(firstword $(value $1))),"$$HOME"$(call \
	quote,$(subst ^~,,^$(value $1))),$(call quote,$(value $1)))

.PHONY: all kernel tools $(C_TOOLS) cross-lttctl lttvm lttng programs deps demo test \
	test-all export apply unapply check-configs install install-tools \
	uninstall deb deb-tools deb-vm deb-kernel check-install lint bench clean \
	stress stress-short fuzz fuzz-short

all: kernel tools

kernel:
ifneq ($(LTT_NO_BUILD),1)
	@scripts/build-kernel $(FLAVOUR) $(KERNEL) $(ARCH)
endif

tools: $(C_TOOLS) lttvm $(if $(CROSS_COMPILE),cross-lttctl)

$(C_TOOLS):
	@$(MAKE) -C tools/$@ ARCH=x86_64

cross-lttctl:
	@$(MAKE) -C tools/lttctl ARCH=$(ARCH)

lttvm:
	@mkdir -p build/bin
	@ln -sfn ../../tools/lttvm/__main__.py build/bin/lttvm

lttng:
ifneq ($(value KDIR),)
	@lttng/build-modules $(call path,KDIR) \
		$(if $(value OUT),$(call path,OUT),build/lttng) $(subst $(comma), ,$(PROBES))
else
	@scripts/install-deps build linux-6.1
	@lttng/build-guest $(FLAVOUR)
endif

programs:
	@$(MAKE) -C tests ARCH=$(ARCH)

deps:
	@scripts/install-deps build run test bench lint patches series $(TARGET_DEPS)

# These build in their recipes, since under -j a prerequisite would not wait
# for the packages.
demo:
	@scripts/install-deps build run $(TARGET_DEPS)
	@$(MAKE) all $(CHOICE) FLAVOUR=default
	@scripts/demo $(ARCH) $(KERNEL)

SANITIZED = $(filter 1,$(SANITIZE))
TOOL_TESTS := tests/lttreport \
	$(patsubst %,tests/test_%.py,lttctl recover rotation flight faults sessions)

test:
	$(if $(and $(SANITIZED),$(CROSS_COMPILE)),$(error SANITIZE=1 is for x86_64 only))
	@scripts/install-deps build run test $(if $(SANITIZED),fuzz) $(TARGET_DEPS)
	$(if $(SANITIZED),@$(MAKE) -C tests/fuzz tools)
	@$(MAKE) all programs $(CHOICE)
ifeq ($(ARCH),x86_64)
	@scripts/fetch-package x86_64 lttng-tools >/dev/null
endif
ifeq ($(ARCH) $(KERNEL) $(filter 1,$(LTT_NO_BUILD)),x86_64 6.1 )
	@$(MAKE) lttng $(CHOICE)
endif
	@/usr/bin/python3 -m pytest --arch=$(ARCH) --kernel=$(KERNEL) \
		--flavour=$(FLAVOUR) $(if $(SANITIZED),--sanitize $(or $(TESTS),$(TOOL_TESTS)),$(TESTS))

fuzz fuzz-short:
	@scripts/install-deps build test fuzz
	@$(MAKE) -C tests/fuzz
	@tests/fuzz/run $(if $(filter fuzz,$@),--seconds=$(or $(FUZZ_SECONDS),60)) $(FUZZ_TARGETS)

test-all:
	@scripts/test-all

STRESS = /usr/bin/python3 -m pytest tests/stress $(if $(SEED),--seed='$(SEED)') \
	$(if $(DURATION),--duration='$(DURATION)') $(TESTS)
STRESSED := ARCH=x86_64 KERNEL=6.12

stress:
	@scripts/install-deps build run test stress
	@$(MAKE) all programs $(STRESSED) FLAVOUR=default
	@for flavour in debug rt vanilla; do \
		$(MAKE) kernel $(STRESSED) FLAVOUR=$$flavour || exit; done
	@tests/stress/build-selftests
	@$(STRESS)

stress-short: SEED = 1
stress-short: DURATION = 30s
stress-short:
	@scripts/install-deps build run test stress
	@$(MAKE) all programs $(STRESSED) FLAVOUR=debug
	@$(STRESS) --short

export:
	@scripts/install-deps export $(if $(value KDIR),,linux-$(KERNEL))
	@scripts/export-series $(if $(filter 1,$(SIGNOFF)),--signoff) \
		$(if $(value KDIR),--tree $(call path,KDIR)) \
		$(KERNEL) $(if $(value OUT),$(call path,OUT))

apply unapply:
	$(if $(value KDIR),,$(error name the kernel tree: make $@ KDIR=DIR))
	@scripts/apply-series $(if $(filter unapply,$@),--undo) $(call path,KDIR)

check-configs:
	@scripts/install-deps build series configs
	@scripts/check-configs

GUEST := $(ARCH) $(KERNEL) $(FLAVOUR)
PLACE = $(call path,DESTDIR) $(call path,PREFIX)

install: all
	@packaging/install $(PLACE) $(GUEST) tools lttvm guest

install-tools: tools
	@packaging/install $(PLACE) $(GUEST) $(if $(CROSS_COMPILE),lttctl,tools)

uninstall:
	@packaging/install --undo $(PLACE) $(GUEST)

# One after the other. A bad CONFIG is refused before the long builds, and the
# test kernel is built before its objects are relinked under another name.
KERNEL_DEB = $(ARCH) $(KERNEL) $(if $(value CONFIG),$(call path,CONFIG))

deb:
	@scripts/install-deps build deb kernel-deb $(TARGET_DEPS)
	$(if $(value CONFIG),@packaging/kernel-deb --check $(KERNEL_DEB))
	@$(MAKE) deb-tools $(CHOICE)
	@$(MAKE) deb-vm $(CHOICE)
	@packaging/kernel-deb $(KERNEL_DEB)

deb-tools:
	@scripts/install-deps build deb $(if $(CROSS_COMPILE),$(ARCH))
	@$(MAKE) tools $(CHOICE)
	@packaging/make-debs $(GUEST) tools $(if $(CROSS_COMPILE),lttctl)

deb-vm:
	@scripts/install-deps build deb $(TARGET_DEPS)
	@$(MAKE) all $(CHOICE)
	@packaging/make-debs $(GUEST) lttvm guest

deb-kernel:
	@scripts/install-deps build kernel-deb $(TARGET_DEPS)
	@packaging/kernel-deb $(KERNEL_DEB)

check-install:
	@scripts/install-deps build run export $(TARGET_DEPS)
	@scripts/check-install $(ARCH) $(KERNEL)

lint:
	@scripts/install-deps build test lint
	@scripts/lint

bench:
	@scripts/install-deps build run bench linux-6.1
	@$(MAKE) all
	@bench/run $(PARTS)

clean:
	rm -rf build
