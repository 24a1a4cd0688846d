# SPDX-License-Identifier: GPL-2.0
#
# How lttreport and ltt are compiled. The Makefile sets NAME, PACKAGES, SOURCES and OBJECTS.

BIN := $(BUILD)/bin/$(NAME)

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wwrite-strings \
	    -Wstrict-prototypes -Wmissing-prototypes -Wno-unused-parameter
# As system headers, so that the warnings are about our code alone.
FLAGS := -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 $(WARNINGS) \
	 -I. -I../lttreport -iquote ../.. -I../../kernel/include/uapi \
	 $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES)))
LIBS := $(shell pkg-config --libs $(PACKAGES)) -lm

# By rename: the old one may be running.
$(BIN): $(OBJECTS)
	@mkdir -p $(@D)
	@echo "  LD      $(NAME)"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $(OBJ)/$(NAME).$$$$ $^ $(LIBS) && \
		mv $(OBJ)/$(NAME).$$$$ $@

$(OBJ)/%.o: %.c Makefile ../lttreport/build.mk
	@mkdir -p $(@D)
	@echo "  CC      $(NAME)/$*.c"
	@$(CC) $(FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

.PHONY: tidy
tidy:
	@printf '%s\n' $(SOURCES) | \
		xargs -P "$$(nproc)" -I {} clang-tidy --quiet {} -- $(FLAGS) \
		-fno-caret-diagnostics

-include $(filter $(OBJ)/%,$(OBJECTS:.o=.d))
