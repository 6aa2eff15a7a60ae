PYTHON ?= python3
VENV ?= .venv
# The tests spend much of their time waiting, so there are more processes than cores.
JOBS ?= $(shell $(PYTHON) -c "import os; print(min(os.cpu_count() + 3, 12))")
BIN := $(abspath $(VENV))/bin
OLDEST = $(shell sed -nE 's/^    ([a-z0-9-]+)>=([0-9.]+).*/\1==\2/p' setup.cfg)

.PHONY: demo test lint test-oldest

demo: $(VENV)/.installed
	cd example_project && "$(BIN)/scrapy" crawl site -L WARNING -s AUTOTHROTTLE_ENABLED=0 -O ../articles.jsonl
	@"$(BIN)/python" example_project/summary.py articles.jsonl

test: $(VENV)/.installed-dev
	"$(BIN)/pytest" --numprocesses $(JOBS) --dist worksteal

lint: $(VENV)/.installed-dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy" --strict scrapy_maintext
	"$(BIN)/lint-imports" --no-cache

# The same tests with each dependency at the lowest version that setup.cfg allows.
test-oldest:
	$(MAKE) test VENV=.venv-oldest PINS="$(OLDEST)"

$(VENV)/.installed: setup.cfg
	$(PYTHON) -m venv $(VENV)
	"$(BIN)/pip" install --quiet --disable-pip-version-check --editable ".[workbench]" $(PINS)
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	"$(BIN)/pip" install --quiet --disable-pip-version-check --editable ".[dev,pdf,redis,render,train,warc,workbench]" $(PINS)
	touch $@
