# Opt-in, outside CI: our requests against the request types of the providers' own SDKs.
$(BUILD)/sdk/installed: tests/sdk/package.json
	@mkdir -p $(@D)
	cp $< $(@D)
	cd $(@D) && npm install --ignore-scripts --no-audit --no-fund --no-package-lock
	touch $@

.PHONY: test-sdk
test-sdk: $(BUILD)/cronclaw $(BUILD)/sdk/installed
	CRONCLAW_BIN=$< SDK_FOLDER=$(BUILD)/sdk node --test tests/sdk/types.js
