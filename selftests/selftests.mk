# SPDX-License-Identifier: GPL-2.0
# Unit tests and fuzzers. The top Makefile includes this, and scripts/test runs them.

SANITIZE := -g -O1 -fsanitize=address,undefined -fno-sanitize-recover=all

# The module's files that need only kmod/lib/base.h.
PURE_KMOD := $(wildcard kmod/lib/*.c kmod/cc/*.c kmod/config/*.c) kmod/wire/flit.c

UNITS := $(patsubst selftests/%.c,$(BUILD)/%,$(wildcard selftests/unit/*/*.c))
FUZZERS := $(patsubst selftests/%.c,$(BUILD)/%,$(wildcard selftests/fuzz/*.c))
TEST_HEADERS := $(call under,kmod tools uapi selftests,*.h)
LINK_TEST = mkdir -p $(@D) && $(1) $(SANITIZE) -iquote selftests/unit -o $@ $(filter %.c %.o %.a,$^)
objects_of = $(patsubst %,$(BUILD)/obj/tools/%.o,$(1))

# They share their objects with a rocelab and a rocectl for selftests/sim.
units:
	$(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)' sanitized

sanitized: $(UNITS) $(BUILD)/bin/rocelab $(BUILD)/bin/rocectl $(DATA)
fuzzers: $(FUZZERS)

# For selftests/programs to run in a lab.
programs: $(BUILD)/programs/collectives $(BUILD)/programs/gloo_allreduce

$(BUILD)/programs/collectives: selftests/programs/collectives.c
	mkdir -p $(@D) && mpicc -O2 -Wall -Wextra -Werror -o $@ $<

$(BUILD)/programs/gloo_allreduce: selftests/programs/gloo_allreduce.cc
	mkdir -p $(@D) && $(CXX) -O1 -Wall -o $@ $< -lgloo -pthread

$(BUILD)/unit/kmod/%: selftests/unit/kmod/%.c $(SHIM) $(TEST_HEADERS)
	$(call LINK_TEST,$(CC) $(SHIM_FLAGS)) -lcmocka -lz -lm

# This one races its file, which so needs real locks.
$(BUILD)/unit/kmod/pause_decision: selftests/unit/kmod/pause_decision.c \
		kmod/lib/pause_decision.c $(TEST_HEADERS)
	$(call LINK_TEST,$(CC) $(SHIM_FLAGS) -DSHIM_THREADS) -lcmocka -lm -pthread

$(BUILD)/unit/shim/%: selftests/unit/shim/%.c $(SHIM) $(TEST_HEADERS)
	$(call LINK_TEST,$(CC) $(SHIM_FLAGS)) -lcmocka -lm

$(BUILD)/unit/datapath/%: selftests/unit/datapath/%.c \
		$(call objects_of,rocelab/run/rc/frame rocelab/sys/rocewire rocelab/sim/audit) $(SHIM) $(LIB) \
		$(TEST_HEADERS)
	$(call LINK_TEST,$(CC) $(TOOL_FLAGS) -iquote tools/rocelab) -lcmocka -lz -lm $(TOOL_LIBS)

$(BUILD)/unit/tools/%: selftests/unit/tools/%.c $(LIB) $(TEST_HEADERS)
	$(call LINK_TEST,$(CC) $(TOOL_FLAGS)) -lcmocka -lm $(call libs,yaml-0.1)

$(BUILD)/unit/healthd/%: selftests/unit/healthd/%.c $(call objects_of,$(addprefix \
		healthd/,etcd/base64 etcd/record route/path score/score)) $(LIB) $(TEST_HEADERS)
	$(call LINK_TEST,$(CC) $(TOOL_FLAGS) -iquote tools/healthd) -lcmocka -lm $(TOOL_LIBS)

$(BUILD)/unit/rocelab/%: selftests/unit/rocelab/%.c $(call objects_of,rocelab/run/rc/frame) \
		$(TEST_HEADERS)
	$(call LINK_TEST,$(CC) $(TOOL_FLAGS) -iquote tools/rocelab) -lcmocka -lm -lz

$(BUILD)/fuzz/options: selftests/fuzz/options.c $(wildcard $(addprefix \
		tools/lib/,base/util.c text/*.c settings/*.c)) $(TEST_HEADERS)
	$(call LINK_TEST,clang -fsanitize=fuzzer $(TOOL_FLAGS)) $(call libs,yaml-0.1)

$(BUILD)/fuzz/import: selftests/fuzz/import.c $(call under,tools/rocectl/import,*.c) \
		$(call objects_of,$(addprefix rocectl/,config/apply core/devices core/bond \
		core/switch_change core/undo)) $(LIB) $(TEST_HEADERS)
	$(call LINK_TEST,clang -fsanitize=fuzzer $(TOOL_FLAGS) -iquote tools/rocectl) \
		$(call libs,yaml-0.1)

$(BUILD)/fuzz/%: selftests/fuzz/%.c $(PURE_KMOD) $(TEST_HEADERS)
	$(call LINK_TEST,clang -fsanitize=fuzzer $(SHIM_FLAGS) -Wno-missing-prototypes) -lz

.PHONY: units sanitized fuzzers programs
