# Needs Rust, Python 3.10, Node 20.19, a JDK 17 and Maven, or later. Everything else is installed into .tools/.
#
#   PROFILE             cargo profile for `develop`; lint and tests share `dev`, and its artifacts
#   ARGS                passed to pytest by `test-python`, and to the benchmark by `bench`
#   IN                  the language of the controller that `sample` runs on the current kubeconfig
#   WORKERS             how many processes share pytest's tests, each with an API server of its own
#   SOAK_FAULTS         how many faults `soak` puts an operator through, under churn
#   FORCE               lets `api` drop what was removed or changed
#   SEEDS               how many simulations `soak` runs
#   FUZZ_SECONDS        how long `fuzz` runs each target
#   KUBE_VERSION        the Kubernetes to test against, from conda-forge
#   KUBEBUILDER_ASSETS  a folder with etcd, kube-apiserver and kubectl to use instead

PYTHON ?= python3
PROFILE ?= dev
ARGS ?=
IN ?= python
WORKERS ?= 3
SEEDS ?= 100000
FUZZ_SECONDS ?= 60
OLDEST_KUBE := 1.24

VENV := .tools/venv
BENCH_VENV := .tools/bench-venv
WINDOWS := $(filter Windows_NT,$(OS))
SCRIPTS := $(if $(WINDOWS),Scripts,bin)
BIN := $(VENV)/$(SCRIPTS)
NODE_TOOLS := node/node_modules/.package-lock.json
NODE_BIN := node/node_modules/.bin
JAVASCRIPT := "{node,examples,tests}/**/*.{ts,mts,cts,mjs,cjs}"
LIBRARY_NAME := $(if $(WINDOWS),%.dll,lib%.$(if $(filter Darwin,$(shell uname)),dylib,so))
FFI_LIBRARY = target/$(PROFILE:dev=debug)/$(subst %,deckwatch_ffi,$(LIBRARY_NAME))
MAVEN := mvn --batch-mode --quiet -Dstyle.color=never
DOTNET := $(BIN)/python -m tools.dotnet
CSHARP = $(shell find bindings/csharp examples tests -name '*.cs' -not -path '*/obj/*')
FORMAT_CSHARP = $(DOTNET) format whitespace --folder --include $(CSHARP)
WITH_SERVER := $(BIN)/python -m tools.apiserver run --
CORE := -p deckwatch --features host

# Debug packages never replace those of a release.
export DECKWATCH_DIST = $(if $(filter release,$(PROFILE)),dist,target/dist)
# PyO3 is rebuilt whenever it sees another interpreter.
export PYO3_PYTHON := $(CURDIR)/$(BIN)/python
# A build is too brief for the JVM's optimising compiler to pay.
export MAVEN_OPTS ?= -XX:TieredStopAtLevel=1 -XX:+UseSerialGC

.PHONY: test lint lint-rust lint-python lint-node test-rust test-python test-node develop develop-node
.PHONY: generated jar nupkg format demo sample sample-python sample-rust sample-node bench soak fuzz
.PHONY: api lint-csharp sample-csharp lint-kotlin sample-kotlin
.PHONY: lint-workflows test-release dist packages wheel tarball
.PHONY: bindings check tools lint-hosts test-jar test-builds test-quick

# `stage-NAME` makes NAME and notes its time. A stage waits for those that it shares files with.
# Variables reach it through the environment, without the flags that would limit cargo's jobs.
$(if $(filter stage-%,$(MAKECMDGOALS)),,.NOTPARALLEL:)
STAGE_TIMES := target/stage-times
define run_stages
	@mkdir -p target && : > $(STAGE_TIMES)
	@$(MAKE) --no-print-directory --jobs 2 --output-sync=recurse $(1); ended=$$?; \
		cat $(STAGE_TIMES); exit $$ended
endef

stage-%:
	@began=$$(date +%s); MAKEFLAGS= $(MAKE) --no-print-directory \
		$(addprefix --assume-old=,$(filter-out $*,develop-node test-builds)) $*; ended=$$?; \
		printf '%-12s %4d s%s\n' $* $$(($$(date +%s) - began)) "$$([ $$ended = 0 ] || echo ', failed')" \
		>> $(STAGE_TIMES); exit $$ended

stage-lint-hosts stage-lint-rust: stage-tools
stage-test-rust stage-test-quick: stage-lint-rust
stage-test-builds: stage-lint-hosts
stage-test-node stage-test-python: stage-test-builds
stage-test-python: stage-test-rust

test:
	$(call run_stages,stage-lint-hosts stage-lint-rust stage-test-rust stage-test-python stage-test-node)

check:
	$(call run_stages,stage-lint-rust stage-lint-hosts stage-test-quick)

tools: $(VENV)/.installed $(NODE_TOOLS)
	$(WITH_SERVER) true

lint: lint-hosts lint-rust

lint-hosts: lint-workflows lint-python lint-node lint-kotlin lint-csharp

lint-rust: $(VENV)/.installed
	cargo fmt --all --check
	cargo fmt --check --manifest-path tests/fuzz/Cargo.toml
	rustfmt --check --edition 2024 tests/bench/clients/rust/src/main.rs
	$(BIN)/python -m tools.check_layers core/src
	cargo clippy --workspace --all-targets -- -D warnings

lint-python: $(VENV)/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict --python-version 3.10 --exclude '/test_' python/deckwatch tools examples/sample
	$(BIN)/mypy --strict --python-version 3.10 python/deckwatch examples/replicator/controller.py
	$(BIN)/mypy --strict --python-version 3.10 python/deckwatch examples/database/controller.py

lint-node: $(NODE_TOOLS)
	$(NODE_BIN)/prettier --check $(JAVASCRIPT)
	$(NODE_BIN)/eslint --config node/eslint.config.mjs --max-warnings 0 node examples tests
	$(NODE_BIN)/tsc --project node --noEmit

lint-workflows: $(VENV)/.installed
	$(BIN)/python -m tools.actionlint .github/workflows/*.yml

lint-kotlin:
	$(MAVEN) -f bindings/kotlin ktlint:check

lint-csharp: $(VENV)/.installed
	@$(FORMAT_CSHARP) --verify-no-changes

test-node: develop-node $(VENV)/.installed
	$(WITH_SERVER) node --test node/tests/*.test.mjs

test-rust: $(VENV)/.installed
	$(WITH_SERVER) cargo test $(CORE)
	cargo test -p deckwatch-generator

test-quick: develop
	$(WITH_SERVER) cargo test $(CORE) --lib
	$(BIN)/pytest --numprocesses $(WORKERS) tests/scenarios -k python

test-builds: develop packages
	cargo build $(CORE) --example sample --example scenario-driver --example webhook-program \
		--example pods-driver --example observed-program

test-python: test-builds
	$(BIN)/pytest --numprocesses $(WORKERS) --dist loadfile $(ARGS)

# Each route compiles the core from nothing.
test-release: DECKWATCH_DIST = dist
test-release: dist
	$(BIN)/pytest tests/test_sample.py -k "node or kotlin or csharp"
	$(BIN)/pytest tests/test_install.py tests/release
	$(BIN)/pytest tests/command/test_new.py -m "" -k deploys
	$(BIN)/pytest tests/kotlin -m release

# Adds to tests/api/*.txt, which `test` holds each language's public API to.
api: develop-node test-jar nupkg
	$(BIN)/python -m tests.api $(if $(FORCE),--force)

develop: $(VENV)/.installed
	cd python && env -u CONDA_PREFIX VIRTUAL_ENV="$(CURDIR)/$(VENV)" \
		../$(BIN)/maturin develop --profile $(PROFILE)

dist:
	rm -rf dist
	$(MAKE) packages PROFILE=release

packages: wheel tarball test-jar nupkg

wheel: $(VENV)/.installed
	rm -f $(DECKWATCH_DIST)/*.whl
	cd python && ../$(BIN)/maturin build --profile $(PROFILE) --out ../$(DECKWATCH_DIST)
	cd python && ../$(BIN)/maturin sdist --out ../$(DECKWATCH_DIST)

tarball: $(NODE_TOOLS)
	mkdir -p $(DECKWATCH_DIST)
	cd node && DECKWATCH_PROFILE=$(PROFILE) npm pack --loglevel error --pack-destination ../$(DECKWATCH_DIST)

# Each language's options, errors, native declarations and requests, which are committed.
bindings:
	cargo run -p deckwatch-generator -- api

generated:
	cargo build --profile $(PROFILE) -p deckwatch-ffi
	cargo run -p deckwatch-generator -- $(FFI_LIBRARY) bindings/generated

define copy_jars
	mkdir -p $(DECKWATCH_DIST)
	cp bindings/kotlin/target/deckwatch-*.jar bindings/kotlin/hosts/*/target/deckwatch-*.jar $(DECKWATCH_DIST)/
endef

# Also installs them in the local Maven repository.
jar: generated
	$(MAVEN) -f bindings/kotlin -Pdocs install
	$(MAVEN) -f bindings/kotlin/hosts install
	$(copy_jars)

# The tests' projects take them as version `test`, so that the user's own stay as they are.
test-jar: generated
	$(MAVEN) -f bindings/kotlin $(if $(filter release,$(PROFILE)),-Pdocs) package install:install-file \
		-Dversion=test -DpomFile=pom.xml '-Dfile=target/$${project.build.finalName}.jar'
	$(MAVEN) -f bindings/kotlin/hosts -Drevision=test install
	$(copy_jars)

nupkg: generated $(VENV)/.installed
	$(DOTNET) pack bindings/csharp/Deckwatch --output $(DECKWATCH_DIST) --verbosity quiet
	$(DOTNET) pack bindings/csharp/Deckwatch.Hosting --output $(DECKWATCH_DIST) --verbosity quiet

develop-node: $(NODE_TOOLS)
	DECKWATCH_PROFILE=$(PROFILE) node node/scripts/build.mjs

format: $(VENV)/.installed $(NODE_TOOLS)
	$(NODE_BIN)/prettier --write --log-level warn $(JAVASCRIPT)
	cargo fmt --all
	$(MAVEN) -f bindings/kotlin ktlint:format
	@$(FORMAT_CSHARP)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

demo: develop
	@$(BIN)/python examples/sample/demo.py

sample: sample-$(IN)

sample-python: develop
	exec $(BIN)/deckwatch run examples/sample/controller.py

sample-node: develop-node
	exec node node/dist/command.js run examples/sample/controller.mjs

sample-kotlin: jar
	$(MAVEN) -f examples/sample/pom.xml kotlin:compile dependency:build-classpath
	exec java -cp "examples/sample/target/classes:$$(cat examples/sample/target/classpath)" sample.ControllerKt run

sample-csharp: generated $(VENV)/.installed
	$(DOTNET) build examples/sample/Controller.csproj --verbosity quiet
	exec $(DOTNET) examples/sample/bin/Debug/net10.0/Controller.dll run

sample-rust:
	exec cargo run -p deckwatch --example sample

soak: develop
	DECKWATCH_SEEDS=$(SEEDS) cargo test --profile soak -p deckwatch --lib simulation::
	env -u KUBEBUILDER_ASSETS KUBE_VERSION=$(OLDEST_KUBE) $(BIN)/pytest tests/faults
	$(BIN)/pytest -s tests/soak
	DECKWATCH_CHECK_SEEDS=20 $(BIN)/pytest --numprocesses $(WORKERS) tests/check/test_operators.py

# Coverage for libFuzzer, on stable Rust. Naming the target keeps it out of build scripts.
COVERAGE := level=4 inline-8bit-counters pc-table trace-compares
fuzz: export RUSTFLAGS := --cfg fuzzing -Cpasses=sancov-module \
	$(addprefix -Cllvm-args=-sanitizer-coverage-,$(COVERAGE))
fuzz:
	set -e; for name in framing header field_path; do \
		mkdir -p target/fuzz/$$name; \
		cargo run --release --manifest-path tests/fuzz/Cargo.toml --bin $$name \
			--target host-tuple --target-dir target/fuzz -- -max_total_time=$(FUZZ_SECONDS) \
			-verbosity=0 -print_final_stats=1 -artifact_prefix=target/fuzz/ \
			target/fuzz/$$name tests/fuzz/seeds; \
	done

# Also needs Go 1.26 for client-go and a current etcd, and Python 3.11 for kopf.
bench: export PYO3_PYTHON := $(CURDIR)/$(BENCH_VENV)/bin/python
bench: $(BENCH_VENV)/.installed $(NODE_TOOLS)
	node node/scripts/build.mjs
	$(MAKE) jar nupkg PROFILE=release
	$(MAVEN) -f tests/bench/clients/kotlin kotlin:compile dependency:copy-dependencies
	$(DOTNET) build tests/bench/clients/csharp --configuration Release --verbosity quiet
	go build -C tests/bench/clients/go -o $(CURDIR)/target/bench/client-go
	go build -C tests/bench/clients/go -o $(CURDIR)/target/bench/controller-runtime ./operator
	go build -C tests/bench/etcd -o $(CURDIR)/target/bench/etcd go.etcd.io/etcd/server/v3
	cargo build --release --locked --manifest-path tests/bench/clients/rust/Cargo.toml \
		--target-dir target/bench
	$(BENCH_VENV)/bin/pip install --quiet --force-reinstall --no-deps ./python
	$(BENCH_VENV)/bin/python -m tests.bench $(ARGS)

# The official client from before its models were pydantic's, for tests/support/clients.py.
OLDER_CLIENT := kubernetes==33.1.0 six==1.17.0

$(VENV)/.installed: tools/requirements.txt
$(BENCH_VENV)/.installed: tests/bench/requirements.txt
$(VENV)/.installed $(BENCH_VENV)/.installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/$(SCRIPTS)/python -m pip install --quiet -r $^
	$(if $(filter $(VENV),$(@D)),$(BIN)/python -m pip install --quiet --upgrade --no-deps \
		--target $(VENV)/older-client $(OLDER_CLIENT))
	touch $@

$(NODE_TOOLS): node/package-lock.json
	cd node && npm ci --ignore-scripts
