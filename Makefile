export CGO_ENABLED = 0

PROVEDBY = bin/provedby
REPORT = .cache/reports/go.jsonl
GOTEST = go tool gotestsum --format-hide-empty-pkg
PATH := $(CURDIR)/.cache/tools/bin:$(PATH)

# golangci-lint caches findings with absolute paths, and looks there for //nolint. With a cache
# from another checkout, or from before a move, it reports what is excused. Each path gets its own.
export GOLANGCI_LINT_CACHE = $(CURDIR)/.cache/golangci-lint/$(firstword $(shell pwd | cksum))

.PHONY: site build test race lint check evidence bench demo dist clean

site: build ## Build our own evidence site in _site/
	$(PROVEDBY) build

build: ## Compile bin/provedby
	go build -o $(PROVEDBY) ./cmd/provedby

# The tests of real projects skip where ../shared is absent, so they stay out of our evidence.
test: ## Run every test, those in a browser too
	go run ./tools/setup browser
	$(GOTEST) --jsonfile $(REPORT) -- -timeout 30m -skip '^TestShared' ./...
	$(GOTEST) -- -timeout 30m -run '^TestShared' ./...

# The race detector needs a C compiler, which `make test` does not. The scripts in cmd/ are left
# out: they take minutes under it, and call the same packages.
race: ## Run the tests of the concurrent code under the race detector, with no browser
	CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 $(GOTEST) --hide-summary skipped -- \
		-race -short -vet=off -timeout 30m -skip '^TestShared' ./generator/... ./internal/... ./qa/...

lint: ## Check the Go, the JavaScript and the workflows
	go run ./tools/setup linters
	! gofmt -l cmd generator internal qa themes tools | grep .
	go vet ./...
	golangci-lint run
	npx eslint .
	npx tsc
	actionlint
	@# What init writes is checked in a repository of its own, where its calls find their workflows.
	for golden in generator/starter/testdata/*/workflows; do \
		rm -rf .cache/lint && mkdir -p .cache/lint/.git .cache/lint/.github && cp -r $$golden .cache/lint/.github && \
		(cd .cache/lint && actionlint) || exit 1; \
	done; rm -rf .cache/lint

check: build ## Hold the last `make test` against our stored evidence and our gate
	$(PROVEDBY) evidence --check $(REPORT)
	$(PROVEDBY) coverage --check
	$(PROVEDBY) check --strict --report $(REPORT)

evidence: build ## Store the last `make test` as our evidence
	$(PROVEDBY) evidence $(REPORT)
	$(PROVEDBY) coverage

bench: build ## Time every command; AREAS=site times one group
	go run ./tools/bench -binary $(PROVEDBY) $(AREAS)

demo: build ## Start the dashboard on our own requirements and results
	$(PROVEDBY) serve

dist: ## Write the release archives to dist/
	go run ./tools/dist

clean:
	rm -rf _site bin dist .cache .provedby
