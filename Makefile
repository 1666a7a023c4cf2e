PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo gallery docs test test-slow check-javascript setup benchmark wheel-check

demo: $(READY)
	for scene in parabola overshoot bowl plane bowl-and-fit; do $(BIN)/gdviz render $$scene || exit 1; done
	$(BIN)/gdviz play bowl -o renders/playground.html
	@$(BIN)/gdviz render parabola --narrate -o renders/parabola-narrated.mp4 \
		&& echo "To hear a clip, open renders/parabola-narrated.mp4." \
		|| echo "There is no narrated clip: its voice has to be downloaded once, which needs the network."
	@echo "The silent clips are in renders/. To try the descent yourself, open renders/playground.html."

docs: $(READY)
	$(BIN)/python scripts/write_flags.py

gallery: $(READY)
	for recipe in renders/gallery/*.toml; do $(BIN)/gdviz render $$recipe || exit 1; done

test: $(READY) check-javascript
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -rs --numprocesses auto -m "not slow"

test-slow: $(READY)
	$(BIN)/pytest -rs --numprocesses auto -m slow

check-javascript:
	@if command -v npm >/dev/null; then npm install --no-package-lock --no-audit --no-fund && npm run check; \
	else echo "The JavaScript was not checked: npm is not on the PATH."; fi

setup: $(READY)

benchmark: $(READY)
	$(BIN)/python benchmarks/recording.py
	$(BIN)/python benchmarks/compare.py
	$(BIN)/python benchmarks/growth.py
	$(BIN)/python benchmarks/web.py

wheel-check: $(READY)
	sh scripts/check-wheel.sh $(BIN)/python

$(READY): pyproject.toml
	sh scripts/setup.sh $(PYTHON)
	touch $@
