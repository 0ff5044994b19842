version: 2
project_name: steadyplan
builds:
  - main: ./cmd/steadyplan
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.release={{ .Version }}"]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    mod_timestamp: "{{ .CommitTimestamp }}"
archives:
  # deploy/action/download.sh asks for these names.
  - name_template: "steadyplan_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, "docs/**/*.md", "docs/*.md", "docs/*.json", "docs/*.png", "deploy/workflows/*", "deploy/atlantis/*"]
checksum:
  name_template: checksums.txt
release:
  prerelease: auto
