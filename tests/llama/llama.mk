# Opt-in, outside CI: a turn against a real llama-server. See docs/architecture.md.
LLAMA_SERVER ?= llama-server

.PHONY: test-llama
test-llama: $(BUILD)/cronclaw
	CRONCLAW_BIN=$< LLAMA_SERVER='$(LLAMA_SERVER)' LLAMA_MODEL='$(LLAMA_MODEL)' \
		LLAMA_FLAGS='$(LLAMA_FLAGS)' node --test tests/llama/turn.js
