# Evaluations through the real binary. Options go in ARGS, as in: make eval-tasks ARGS=--help
.PHONY: eval-injection eval-tasks eval-recall

eval-injection: $(BUILD)/cronclaw
	$(MAKE) BUILD=$(BUILD)/no-mandate CPPFLAGS=-DWITHOUT_MANDATE all
	CRONCLAW_BIN=$< node tests/eval/run-injection.js --baseline $(BUILD)/no-mandate/cronclaw $(ARGS)

eval-tasks: $(BUILD)/cronclaw
	CRONCLAW_BIN=$< node tests/eval/run-tasks.js $(ARGS)

eval-recall: $(BUILD)/cronclaw
	CRONCLAW_BIN=$< node tests/eval/run-recall.js $(DATA)
