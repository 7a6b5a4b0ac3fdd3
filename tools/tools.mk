# SPDX-License-Identifier: GPL-2.0
# The tools. The top Makefile includes this.

LIBRARIES := libmnl json-c smartcols
ROCECTL_LIBRARIES := ncursesw
ALL_LIBRARIES := $(LIBRARIES) $(ROCECTL_LIBRARIES)

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wno-unused-parameter \
	-Wno-missing-field-initializers
TOOL_FLAGS := -std=gnu11 -D_GNU_SOURCE -DVERSION='"$(RELEASE)"' -Iuapi -iquote tools/lib $(WARNINGS)
TOOL_LIBS = $(shell pkg-config --libs $(LIBRARIES))

LIB_SOURCES := $(wildcard tools/lib/*.c)
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

tools: $(BUILD)/bin/rocectl $(BUILD)/tc/q_roce.so

libraries:
	@pkg-config --exists $(ALL_LIBRARIES) || { \
		echo "The tools need pkg-config and $(ALL_LIBRARIES)" \
		"(Debian: pkgconf libmnl-dev libjson-c-dev libsmartcols-dev libncurses-dev)." >&2; exit 1; }

# The plug-in shares a process with tc, so it exports only what it must.
$(BUILD)/obj/%.o: %.c | libraries
	@mkdir -p $(@D)
	$(CC) $(TOOL_FLAGS) -fPIC -fvisibility=hidden $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/lib.a: $(call objects,$(LIB_SOURCES))
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/bin/rocectl: $(call objects,$(wildcard tools/rocectl/*.c)) $(BUILD)/obj/lib.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TOOL_LIBS) $(shell pkg-config --libs $(ROCECTL_LIBRARIES))

$(BUILD)/tc/q_roce.so: $(call objects,tools/tc/q_roce.c) $(BUILD)/obj/lib.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@ $^ $(TOOL_LIBS)

print-tool-flags:
	@echo $(TOOL_FLAGS)

-include $(wildcard $(BUILD)/obj/tools/*/*.d)

.PHONY: tools libraries print-tool-flags
