PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test setup gallery docs translations test-slow benchmark wheel-check

demo test setup:
	$(PYTHON) scripts/tasks.py $@

docs: setup
	$(BIN)/python scripts/write_flags.py

translations: setup
	$(BIN)/python scripts/update_catalogues.py

gallery: setup
	for recipe in renders/gallery/*.toml; do rm -f $${recipe%.toml}.png $${recipe%.toml}.gif; $(BIN)/gdviz render $$recipe || exit 1; done
	rm -f renders/gallery/*.recipe.toml

test-slow: setup
	$(BIN)/python -m pip install --quiet --editable '.[test-torch]'
	$(BIN)/pytest -rs --numprocesses auto -m slow

benchmark: setup
	$(BIN)/python benchmarks/recording.py
	$(BIN)/python benchmarks/changes.py
	$(BIN)/python benchmarks/compare.py
	$(BIN)/python benchmarks/growth.py
	$(BIN)/python benchmarks/web.py

wheel-check: setup
	sh scripts/check-wheel.sh $(BIN)/python
