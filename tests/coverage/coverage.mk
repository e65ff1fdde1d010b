# Line coverage of agent/. With TESTS, their runs add to the counters that are there.
COVERAGE_BUILD := $(BUILD)/coverage
# Three slow files that mostly repeat the lines of the others, and a test of a stand-in.
UNCOUNTED := $(patsubst %,tests/e2e/%.test.js,poll/idle-day poll/interruption poll/soak \
	channels/standin-whatsapp)
COUNTED := $(filter-out $(UNCOUNTED),$(wildcard tests/unit/*_test.c tests/e2e/*/*.test.js))

.PHONY: coverage-build coverage
coverage-build: $(BUILD)/tests/coverage/counters.o
	$(MAKE) BUILD=$(COVERAGE_BUILD) CFLAGS='-O0 --coverage -fprofile-update=atomic' FORTIFY= \
		LDFLAGS='$< -Wl,--wrap=_exit' all unit-tests

coverage: coverage-build
	$(if $(TESTS),,find $(COVERAGE_BUILD) -name '*.gcda' -delete)
	scripts/run-tests $(COVERAGE_BUILD) $(or $(TESTS),$(COUNTED))
	scripts/coverage $(COVERAGE_BUILD) $(FILES)
