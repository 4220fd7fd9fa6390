# The HTML reports. Each page is joined with its style sheets and scripts and becomes a C array,
# with POSIX tools alone. Only the linters need Node.js.

PAGE_FOLDER := src/report/html/page
PAGE_FILES := $(wildcard $(addprefix $(PAGE_FOLDER)/*.,html css js awk))
PAGE_LINTERS := $(PAGE_FOLDER)/node_modules/.package-lock.json

$(BUILD)/%_page.inc: $(PAGE_FOLDER)/%.html $(PAGE_FILES)
	@mkdir -p $(@D)
	@echo "embed $<"
	@LC_ALL=C awk -v folder=$(PAGE_FOLDER) -v page=$* -f $(PAGE_FOLDER)/join.awk >$@.html
	@od -An -v -tx1 $@.html | sed 's/[0-9a-f][0-9a-f]/0x&,/g' >$@

$(BUILD)/src/report/html/html.o: $(BUILD)/profile_page.inc
$(BUILD)/src/report/diff/html.o: $(BUILD)/diff_page.inc

.PHONY: lint-page format-page
lint: lint-page
format: format-page

$(PAGE_LINTERS): $(PAGE_FOLDER)/package-lock.json
	cd $(PAGE_FOLDER) && npm ci --no-audit --no-fund --ignore-scripts

lint-page: $(PAGE_LINTERS)
	cd $(PAGE_FOLDER) && npm run --silent lint

format-page: $(PAGE_LINTERS)
	cd $(PAGE_FOLDER) && npm run --silent format
