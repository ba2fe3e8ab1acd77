# Each target sets up what it needs. All need Go, a C compiler and Python.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
PY := $(BIN)/python
GOLANGCI := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
SHARED := $(if $(filter Darwin,$(shell uname)),dylib,so)
GO_SOURCES := go.mod $(shell find gonative internal -name '*.go' -o -name '*.s')
JUPYTER := JUPYTER_DATA_DIR="$(abspath $(VENV))/share/jupyter" PATH="$(BIN):$$PATH"
ifdef LEMANGO_TEST_DATA
export LEMANGO_TEST_DATA := $(abspath $(LEMANGO_TEST_DATA))
endif

.PHONY: demo test test-race test-arm test-slow test-torch test-notebooks fuzz lint bench bench-scale bench-torch \
	bench-automatic bench-baselines bench-choice bench-search bench-sweep reproduce wheel lib docs notebooks clean

demo: $(VENV)/$(if $(DATA),.extra-chem,.installed)
	"$(PY)" python/benchmarks/demo.py $(if $(DATA),"$(DATA)") $(if $(TARGET),"$(TARGET)")

test: $(VENV)/.extra-test lib
	go test ./...
	GOARCH=arm64 go vet ./gonative/...
	GOOS=windows go vet ./gonative/... ./internal/... ./pybind/...
	"$(PY)" -m pytest

test-race:
	go test -race ./gonative/... ./internal/... ./pybind/...

# The NEON loops against their twins, on another processor. Needs qemu-user.
test-arm:
	GOARCH=arm64 go test -exec qemu-aarch64 ./gonative/internal/simd

test-slow: $(VENV)/.extra-test
	"$(PY)" -m pytest -m slow

test-torch: $(VENV)/.extra-test $(VENV)/.extra-pyg
	"$(PY)" -m pytest -m torch

test-notebooks: $(VENV)/.extra-test $(VENV)/.gonb
	$(JUPYTER) "$(PY)" -m pytest -m notebook

FUZZTIME ?= 5m
fuzz: $(VENV)/.extra-test
	for target in dataset:ReadTU dataset:PlainLines dataset:ReadGraph6 graph:Label kernel:Description gnn:Model model:Read; do \
		go test ./gonative/$${target%:*} -run '^$$' -fuzz Fuzz$${target#*:} -fuzztime $(FUZZTIME) || exit; done
	LEMANGO_FUZZ_SECONDS=300 "$(BIN)/pytest" python/tests/test_load_data.py -k damaged

lint: $(VENV)/.extra-test $(VENV)/.extra-lint
	go run $(GOLANGCI) run ./...
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports" --no-cache

bench: $(VENV)/.extra-bench
	"$(PY)" python/benchmarks/kernels.py

bench-automatic: $(VENV)/.extra-bench
	"$(PY)" python/benchmarks/automatic.py $(ARGS)

bench-baselines: $(VENV)/.extra-bench
	"$(PY)" python/benchmarks/baselines.py $(ARGS)

bench-choice: $(VENV)/.extra-bench
	"$(PY)" python/benchmarks/choice.py $(ARGS)

bench-search: $(VENV)/.extra-bench
	"$(PY)" python/benchmarks/search.py $(ARGS)

bench-scale: $(VENV)/.extra-bench
	"$(PY)" python/benchmarks/scale.py
	"$(PY)" python/benchmarks/parsing.py
	"$(PY)" python/benchmarks/models.py
	"$(PY)" python/benchmarks/hard_cases.py

bench-sweep: $(VENV)/.extra-test lib
	go build -o build/sweep_go ./python/benchmarks/sweep_go
	"$(PY)" python/benchmarks/sweep.py $(ARGS)

bench-torch: $(VENV)/.extra-pyg
	PYTHONPATH=python/tests "$(PY)" python/benchmarks/networks.py

reproduce: $(VENV)/.installed
	"$(PY)" python/benchmarks/reproduce.py $(ARGS)

# On Linux the wheel is a manylinux one, and `make wheel ARCH=aarch64` builds for another processor.
wheel: ARCH = $(if $(filter Linux,$(shell uname)),$(shell uname -m))
wheel: $(PY)
	"$(PY)" -m pip install --quiet build
	LEMANGO_MANYLINUX=$(ARCH) "$(PY)" -m build

lib: build/liblemango.$(SHARED)

build/liblemango.$(SHARED): $(GO_SOURCES) $(wildcard capi/*.go capi/*.h)
	go build -buildmode=c-shared -trimpath -o $@ ./capi
	rm build/liblemango.h
	cp capi/lemango.h build/

docs: $(VENV)/.extra-docs
	"$(BIN)/mkdocs" build --strict

notebooks: $(VENV)/.gonb
	$(JUPYTER) "$(BIN)/jupyter" lab notebooks

clean:
	rm -rf build dist site python/lemango/_go $(VENV)/.installed

$(PY):
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml pybind/hatch_build.py $(GO_SOURCES) $(wildcard pybind/bridge/*.go) | $(PY)
	"$(PY)" -m pip install --quiet --editable .
	touch $@

$(VENV)/.extra-%: $(VENV)/.installed
	"$(PY)" -m pip install --quiet --editable ".[$*]"
	touch $@

$(VENV)/.gonb: $(VENV)/.extra-notebooks notebooks/go/go.mod
	go build -o "$(BIN)/goimports" golang.org/x/tools/cmd/goimports
	cd notebooks/go && go build -o "$(BIN)/gonb" github.com/janpfeifer/gonb && go mod download
	$(JUPYTER) "$(BIN)/gonb" --install --force_deps --raw_error
	touch $@

.PRECIOUS: $(VENV)/.extra-%
