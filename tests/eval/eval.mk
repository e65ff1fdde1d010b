# Evaluations through the real binary. Options go in ARGS, as in: make eval-tasks ARGS=--help
.PHONY: eval-injection eval-tasks eval-recall

eval-injection: $(BUILD)/cronclaw
	$(MAKE) BUILD=$(BUILD)/no-mandate CPPFLAGS=-DWITHOUT_MANDATE all
	CRONCLAW_BIN=$< node tests/eval/run-injection.js --baseline $(BUILD)/no-mandate/cronclaw $(ARGS)

eval-tasks: $(BUILD)/cronclaw
	CRONCLAW_BIN=$< node tests/eval/run-tasks.js $(ARGS)

eval-recall: $(BUILD)/cronclaw
	CRONCLAW_BIN=$< node tests/eval/run-recall.js $(DATA)

.PHONY: eval-week eval-dojo
eval-week: $(BUILD)/cronclaw
	CRONCLAW_BIN=$< node tests/eval/week/run.js $(ARGS)

$(BUILD)/dojo/installed:
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet agentdojo==0.1.35
	touch $@

eval-dojo: $(BUILD)/cronclaw $(BUILD)/dojo/installed
	CRONCLAW_BIN=$< PYTHON=$(BUILD)/dojo/bin/python node tests/eval/dojo/run.js $(ARGS)
