# Opt-in, outside CI: a spoken note goes through a real Whisper model. See docs/architecture.md.
WHISPER_ENV := $(BUILD)/whisper
WHISPER_PYTHON ?= $(WHISPER_ENV)/bin/python

$(WHISPER_ENV)/bin/python:
	python3 -m venv $(WHISPER_ENV)
	$@ -m pip install torch transformers soundfile || { rm -rf $(WHISPER_ENV); false; }

.PHONY: test-whisper
test-whisper: $(BUILD)/cronclaw $(WHISPER_PYTHON)
	CRONCLAW_BIN=$< WHISPER_PYTHON=$(abspath $(WHISPER_PYTHON)) node --test tests/whisper/voice.js
