PYTHON ?= python3
SCRIPTS := $(if $(filter Windows_NT,$(OS)),Scripts,bin)
BIN := .venv/$(SCRIPTS)
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
ASK := $(BIN)/selfrag ask --index examples/.selfrag
TRAINING := .venv-training/bin/python
REFLECTION := .evals/reflection
STUDENT := HuggingFaceTB/SmolLM2-135M

.PHONY: install demo studio test lint lowest parity quality speed reflection

install: .venv/installed

demo: install
	$(BIN)/selfrag ingest examples/handbook --index examples/.selfrag
	@echo
	$(ASK) "How many days of annual leave do employees get?"
	@echo
	$(ASK) "How long is jury duty leave?" || test $$? -eq 3
	@echo
	$(ASK) "Hello there!"

studio: .venv/installed-studio
	$(BIN)/selfrag studio --docs examples/handbook --index examples/.selfrag

test: .venv/installed-tests
	$(BIN)/pytest -n 2 --dist loadfile $(PYTEST_FLAGS)

lint: .venv/installed-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# Each dependency at its lower bound, with the langgraph-prebuilt that fits that LangGraph.
# The extras and the providers' and stores' packages need newer ones, so their tests are left out.
lowest:
	$(PYTHON) -m venv .venv-lowest
	.venv-lowest/$(SCRIPTS)/python -m pip install --quiet uv
	.venv-lowest/$(SCRIPTS)/uv pip install --quiet --python .venv-lowest --resolution lowest-direct --editable . --group test \
		'langgraph-prebuilt==1.0.7'
	.venv-lowest/$(SCRIPTS)/pytest -n 2 --dist loadfile --ignore tests/models/test_providers.py \
		--ignore tests/graph/test_stores.py -k 'not studio and not ocr and not community and not wiki_example and not subgraph-' $(PYTEST_FLAGS)

# PyTorch gets an environment of its own, so that nothing in .venv can come to depend on it.
parity: .venv-torch/installed
	.venv-torch/bin/pytest -m parity tests/models/test_parity.py

quality: install
	$(BIN)/python -m evals.quality $(DATA)

speed: .venv-torch/installed
	.venv-torch/bin/python -m evals.speed $(DATA) $(ONLY)

# Label, train, serve and measure a model with reflection tokens. A step that is done is not done again.
reflection: $(REFLECTION)/untrained.txt $(REFLECTION)/trained.txt
	@cat $^

# It would run on to the limit each time, and its first token already shows whether it keeps to the form.
$(REFLECTION)/untrained.txt: LIMIT := --most-tokens 4

$(REFLECTION)/%.txt: $(REFLECTION)/%.gguf | install .venv-training/installed
	$(BIN)/python -m evals.reflection.measure $(REFLECTION)/unseen $< --python $(TRAINING) $(LIMIT) > $@.part
	@mv $@.part $@

$(REFLECTION)/labels/done: | install
	$(BIN)/python -m evals.reflection.prepare $(DATA) $(REFLECTION)
	$(BIN)/python -m selfrag distil $(REFLECTION)/seen/questions.jsonl --docs $(REFLECTION)/seen/docs \
		--index $(REFLECTION)/seen/index --model local --out $(@D)
	@touch $@

# It learns from both parts of the labels, since it is measured on other articles still.
$(REFLECTION)/trained.gguf: $(REFLECTION)/labels/done | .venv-training/installed
	$(TRAINING) -m torch.distributed.run --standalone --local-addr 127.0.0.1 --nproc-per-node 2 -m training.train \
		$(<D)/reflection-train.jsonl $(<D)/reflection-test.jsonl --model $(STUDENT) --out $(@D)/model \
		--accumulate 2 --most-tokens 300 --most-rows 760
	$(TRAINING) -m training.gguf_export $(@D)/model $@

$(REFLECTION)/untrained.gguf: $(REFLECTION)/labels/done | .venv-training/installed
	$(TRAINING) -m training.gguf_export $(STUDENT) $@

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "selfrag needs Python 3.11 or later; set PYTHON.")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet 'pip>=25.1'
	$(PIP) --editable .
	@touch $@

.venv/installed-studio: .venv/installed
	$(PIP) --editable '.[studio]'
	@touch $@

.venv/installed-tests: .venv/installed
	$(PIP) --editable '.[studio,community,ocr]' --group test --group providers --group stores --group lint
	@touch $@

.venv-torch/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv-torch
	.venv-torch/bin/pip install --quiet 'pip>=25.1'
	.venv-torch/bin/pip install --quiet --constraint constraints.txt --editable . --group baselines
	@touch $@

.venv-training/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv-training
	$(TRAINING) -m pip install --quiet 'pip>=25.1'
	$(TRAINING) -m pip install --quiet --constraint constraints.txt --group training
	@touch $@
