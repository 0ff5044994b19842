package main

import (
	"slices"
	"strings"
	"testing"

	"steadyplan/tools/internal/plugin/plugintest"
)

// The clouds' providers take too long to probe in a test.
func TestRowsOfRealProviders(t *testing.T) {
	for provider, want := range map[string]string{
		// sensitive_content is deprecated, which must not keep it from the probe.
		"local": "local_file\tcontent content_base64 directory_permission file_permission filename sensitive_content source\t\tfilename\t" +
			"content_base64sha256 content_base64sha512 content_md5 content_sha1 content_sha256 content_sha512",
		"random": "random_id\tbyte_length keepers prefix\t\tbyte_length\tb64_std b64_url dec hex",
		// The durations change in place.
		"time": "time_sleep\ttriggers",
	} {
		t.Run(provider, func(t *testing.T) {
			rows, err := describe(&planner{program: plugintest.Program(t, provider)})
			if err != nil {
				t.Fatal(err)
			}
			if !slices.Contains(rows, want) {
				t.Errorf("the row\n%s\nis not among\n%s", want, strings.Join(rows, "\n"))
			}
		})
	}
}

func TestPathsInsideAnotherAreDropped(t *testing.T) {
	if got := outermost([]string{"disk", "disk.size", "disk_type", "net.name"}); !slices.Equal(got, []string{"disk", "disk_type", "net.name"}) {
		t.Errorf("got %v", got)
	}
}
