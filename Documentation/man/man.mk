# SPDX-License-Identifier: GPL-2.0
# The man pages. The top Makefile includes this.

MAN_PAGES := $(patsubst Documentation/%,$(BUILD)/%,$(wildcard Documentation/man/*.[18]))

man: $(MAN_PAGES)

$(BUILD)/obj/man-tables: $(BUILD)/obj/Documentation/man/tables.o $(LIB)
	$(link) $(TOOL_LIBS)

$(BUILD)/man/%: Documentation/man/% $(BUILD)/obj/man-tables
	@mkdir -p $(@D)
	$(BUILD)/obj/man-tables <$< >$@.new && mv $@.new $@

-include $(wildcard $(BUILD)/obj/Documentation/man/*.d)

.PHONY: man
