PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python
# PDPbox declares sphinx and a GPU build of XGBoost, and uses neither; its real needs are in the dev group.
INSTALL_DEV := --editable '.[skops,sql,dask,onnx,excel,sign]' --group dev
DATA ?= $(error Set DATA to the folder of benchmark data; see docs/benchmarks.md)

.PHONY: report examples install format lint types test test-full test-versions bench verapdf docs

report: $(VENV)/.runtime  ## The demo card, in output/lending/latest
	$(BIN)/python -m reportgen.demo configs
	$(BIN)/reportgen build configs/lending.yaml --trust-model

examples: $(VENV)/.runtime  ## The cards of configs/, and their overview
	$(BIN)/python -m reportgen.demo configs
	$(BIN)/reportgen build configs --trust-model

install: $(VENV)/.dev

format: install
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

lint: install
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .

types: install
	$(BIN)/mypy

test: lint types
	$(BIN)/pytest -n auto

test-full: test  ## Also simulations, large data, packaging and other versions
	$(INSTALL) --group models
	$(BIN)/pytest -n auto tests/models
	$(BIN)/pytest -n auto -m slow
	$(MAKE) test-versions

test-versions: install  ## The quick tests on Python 3.13, and on the lowest versions that pyproject.toml allows
	$(BIN)/uv venv --quiet --clear --python $(or $(PYTHON313),3.13) .venv-newest
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv-newest $(INSTALL_DEV)
	$(BIN)/uv venv --quiet --clear --python 3.11 .venv-lowest
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv-lowest --resolution lowest-direct $(INSTALL_DEV)
	for env in .venv-newest .venv-lowest; do \
		$(BIN)/uv pip install --quiet --python $$env --no-deps pdpbox && $$env/bin/pytest -n auto || exit 1; \
	done

bench: install
	$(INSTALL) --group bench
	$(BIN)/python -m benchmarks.run $(DATA)
	$(BIN)/python -m benchmarks.features
	$(BIN)/python -m benchmarks.large
	$(BIN)/python -m benchmarks.unusual

.tools/verapdf:
	micromamba create --yes --quiet --prefix $(CURDIR)/$@ --channel conda-forge verapdf

verapdf: report .tools/verapdf  ## Hold the demo's PDF, signed too, to PDF/A-3a and PDF/UA-1
	rm -f .tools/signed.pdf
	openssl req -x509 -newkey rsa:2048 -noenc -subj /CN=Test -keyout .tools/key.pem -out .tools/certificate.pem
	openssl pkcs12 -export -inkey .tools/key.pem -in .tools/certificate.pem -passout pass:test -out .tools/key.p12
	REPORTGEN_KEY_PASSPHRASE=test $(BIN)/reportgen sign output/lending/latest/card.pdf \
		--key .tools/key.p12 --role Validator --output .tools/signed.pdf
	for profile in 3a ua1; do \
		micromamba run --prefix $(CURDIR)/.tools/verapdf \
			verapdf --format text --verbose --flavour $$profile \
				output/lending/latest/card.pdf .tools/signed.pdf || exit 1; \
	done

docs: install  ## Renew the generated config reference
	$(BIN)/python docs/config_reference.py > docs/config.md

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet uv

$(VENV)/.runtime: pyproject.toml | $(BIN)/uv
	$(INSTALL) --editable .
	$(BIN)/python -m compileall -q reportgen
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/uv
	$(INSTALL) $(INSTALL_DEV)
	$(INSTALL) --no-deps pdpbox
	$(BIN)/python -m compileall -q reportgen
	touch $@
