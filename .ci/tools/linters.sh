conda linters golangci-lint=2.12.2 actionlint=1.7.12 shellcheck
