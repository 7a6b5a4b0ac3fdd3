# SPDX-License-Identifier: GPL-2.0
# The tools. The top Makefile includes this. $(BUILD) is laid out as PREFIX is,
# because rocelab finds its files from where it is.

LIBRARIES := libmnl json-c smartcols
SERVER_LIBRARIES := hwloc libpci expat
ROCECTL_LIBRARIES := ncursesw yaml-0.1 $(SERVER_LIBRARIES)
ROCELAB_LIBRARIES := libnl-route-3.0 yaml-0.1 libibverbs libpcap zlib $(SERVER_LIBRARIES)
HEALTHD_LIBRARIES := yaml-0.1 libcurl
ALL_LIBRARIES := $(sort $(LIBRARIES) $(ROCECTL_LIBRARIES) $(ROCELAB_LIBRARIES) \
	$(HEALTHD_LIBRARIES) librdmacm)

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wno-unused-parameter \
	-Wno-missing-field-initializers
# A fused multiply-add rounds otherwise, and a simulated run must be the same on any machine.
TOOL_FLAGS := -std=gnu11 -ffp-contract=off -D_GNU_SOURCE -DVERSION='"$(RELEASE)"' -Iuapi -iquote tools -iquote . \
	$(WARNINGS) $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I libnl-route-3.0 2>/dev/null))
libs = $(shell pkg-config --libs $(LIBRARIES) $(1))
TOOL_LIBS = $(call libs)

# under FOLDER, PATTERN: the files at any depth.
under = $(sort $(shell find $(1) -name '$(2)'))

LIB := $(BUILD)/obj/lib.a
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(call under,tools/$(1),*.c))
# A program names its own headers from its folder, and the library's from tools/.
own_headers = $(addprefix -iquote tools/,$(filter-out lib,$(word 2,$(subst /, ,$(filter tools/%,$(1))))))
link = mkdir -p $(@D) && $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

PRELOAD := lib/sch_roce/librocelab.so
DATA := $(addprefix $(BUILD)/share/sch_roce/,scenarios scripts)

tools: $(addprefix $(BUILD)/,bin/rocectl bin/rocelab bin/roce-healthd tc/q_roce.so \
	ip/link_rocewire.so $(PRELOAD)) $(DATA)

libraries:
	@pkg-config --exists $(ALL_LIBRARIES) || { \
		echo "The tools need pkg-config and $(ALL_LIBRARIES)." \
		"On Debian, scripts/demo installs them." >&2; exit 1; }

# A plug-in shares a process with its host, so it exports only what it must.
$(BUILD)/obj/%.o: %.c | libraries
	@mkdir -p $(@D)
	$(CC) $(TOOL_FLAGS) $(call own_headers,$<) -fPIC -fvisibility=hidden $(CPPFLAGS) $(CFLAGS) \
		-MMD -MP -c -o $@ $<

include tools/shim/shim.mk

$(LIB): $(call objects,lib)
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/bin/rocectl: $(call objects,rocectl) $(SHIM) $(LIB)
	$(link) $(call libs,$(ROCECTL_LIBRARIES))

$(BUILD)/bin/rocelab: $(call objects,rocelab) $(SHIM) $(LIB)
	$(link) $(call libs,$(ROCELAB_LIBRARIES)) -lm -pthread

$(BUILD)/bin/roce-healthd: $(call objects,healthd) $(LIB)
	$(link) $(call libs,$(HEALTHD_LIBRARIES)) -lm -pthread

$(BUILD)/tc/q_roce.so: $(call objects,tc) $(LIB)
	$(link) -shared $(TOOL_LIBS)

$(BUILD)/ip/link_rocewire.so: $(call objects,ip) $(LIB)
	$(link) -shared $(TOOL_LIBS)

$(BUILD)/$(PRELOAD): $(call objects,preload)
	$(link) -shared -ldl

$(BUILD)/share/sch_roce/scenarios: | tools/rocelab/scenarios
$(BUILD)/share/sch_roce/scripts: | scripts
$(DATA):
	mkdir -p $(@D) && ln -sfnr $| $@

# It makes no file, so each source is checked every time.
tidy: $(addprefix tidy/,$(call under,tools,*.c))

tidy/%: %
	@clang-tidy --quiet $< -- $(TOOL_FLAGS) $(call own_headers,$<)

-include $(wildcard $(patsubst %.o,%.d,$(call objects,)))

.PHONY: tools libraries tidy
