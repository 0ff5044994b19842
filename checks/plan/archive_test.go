package plan

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// zipped takes names and contents in turn.
func zipped(files ...string) string {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for file := range slices.Chunk(files, 2) {
		must(io.WriteString(must(w.CreateHeader(&zip.FileHeader{Name: file[0]})), file[1]))
	}
	must(0, w.Close())
	return b.String()
}

func binaryPlan() string {
	return zipped("tfplan", "canary", "tfstate", "{}", "tfconfig/modules.json", "[]")
}

func readZip(text string) ([]*Plan, error) {
	return ReadArchive(strings.NewReader(text), int64(len(text)), "artifact")
}

func TestCollectionsPassOverOnlyWhatIsHarmless(t *testing.T) {
	errored := strings.Replace(sample, `"errored":false`, `"errored":true`, 1)
	for name, test := range map[string]struct {
		files []string
		plans string
		err   error
	}{
		"several roots":             {[]string{"b/plan.json", sample, "a/plan.json.gz", gzipped(sample)}, "a/plan.json.gz b/plan.json", nil},
		"JSON named tfplan":         {[]string{"tfplan", sample}, "tfplan", nil},
		"a zip inside":              {[]string{"plans.zip", zipped("plan.json", sample)}, "plans.zip/plan.json", nil},
		"other forms of the plan":   {[]string{"tfplan", binaryPlan(), "plan.json", sample, "plan.txt", planText, "plan.log", planText, "out.jsonl", goodLog}, "plan.json", nil},
		"documents and leftovers":   {[]string{"plan.json", sample, "README.md", failedLog, "meta.json", `{"a":1}`, "stderr.log", "", ".gitkeep", "", "state.json", stateJSON, "code.zip", zipped("main", "x"), ".terraform/plan.json", "x"}, "plan.json", nil},
		"a failure's empty JSON":    {[]string{"plan.json", "", "plan.log", failedLog}, "plan.log", nil},
		"a failure's plan and log":  {[]string{"plan.json", errored, "plan.log", failedLog}, "plan.json", nil},
		"a second binary plan":      {[]string{"dev.json", sample, "dev.tfplan", binaryPlan(), "prod.tfplan", binaryPlan()}, "dev.json", errBinaryPlan},
		"a binary plan elsewhere":   {[]string{"dev/plan.json", sample, "prod/plan.tfplan", binaryPlan()}, "dev/plan.json", errBinaryPlan},
		"a binary plan in a zip":    {[]string{"plan.json", sample, "more.zip", zipped("tfplan", binaryPlan())}, "plan.json", errBinaryPlan},
		"only a good log":           {[]string{"plan.log", goodLog}, "", errStream},
		"an empty plan":             {[]string{"dev.json", sample, "prod.json", ""}, "dev.json", errEmpty},
		"a cut-off plan":            {[]string{"dev.json", sample, "prod.txt", sample[:90]}, "dev.json", errCutOff},
		"a state in a plan's place": {[]string{"dev.json", sample, "prod.json", stateJSON}, "dev.json", errState},
		"text in a plan's place":    {[]string{"dev.json", sample, "prod.json", "terraform: not found"}, "dev.json", errOtherText},
		"no plan":                   {[]string{"README.md", "x"}, "", errNoPlan},
	} {
		t.Run(name, func(t *testing.T) {
			folder := fstest.MapFS{}
			for file := range slices.Chunk(test.files, 2) {
				folder[file[0]] = &fstest.MapFile{Data: []byte(file[1])}
			}
			check := func(plans []*Plan, err error) {
				t.Helper()
				var origins []string
				for _, p := range plans {
					if origins = append(origins, strings.TrimPrefix(p.Origin, "artifact/")); p.Failed && len(p.Diagnostics) == 0 {
						t.Errorf("%s has lost its errors", p.Origin)
					}
				}
				if got := strings.Join(origins, " "); got != test.plans || !errors.Is(err, test.err) {
					t.Errorf("got %q and %v, want %q and %v", got, err, test.plans, test.err)
				}
			}
			check(readZip(zipped(test.files...)))
			check(Read(strings.NewReader(zipped(test.files...)), "artifact"))
			check(ReadFS(folder, "artifact"))
		})
	}
}

func TestPathsAndLinksDoNotLeave(t *testing.T) {
	for _, name := range []string{"../plan.json", "/plan.json", `a\..\..\plan.json`} {
		if plans, err := readZip(zipped(name, sample)); len(plans) > 0 || !errors.Is(err, errLeaves) {
			t.Errorf("%s: got %d plans and %v", name, len(plans), err)
		}
	}
	folder := fstest.MapFS{"dev.json": {Data: []byte(sample)}, "prod.json": {Data: []byte("../other.json"), Mode: fs.ModeSymlink}}
	if _, err := ReadFS(folder, "plans"); !errors.Is(err, errNotRegular) {
		t.Errorf("got %v", err)
	}
}

func TestZipLimits(t *testing.T) {
	withEntries := func(count int) string {
		files := []string{"plan.json", sample}
		for i := range count - 1 {
			files = append(files, fmt.Sprintf("%d.md", i), "")
		}
		return zipped(files...)
	}
	claiming := func(sizes ...uint64) string {
		var b bytes.Buffer
		w := zip.NewWriter(&b)
		for i, size := range sizes {
			must(w.CreateRaw(&zip.FileHeader{Name: fmt.Sprintf("%d.json", i), UncompressedSize64: size}))
		}
		must(0, w.Close())
		return b.String()
	}
	for name, test := range map[string]refusal{
		"as many entries as allowed": {withEntries(maxEntries), nil},
		"one entry more":             {withEntries(maxEntries + 1), errEntries},
		"entries of an inner zip":    {zipped("plans.zip", withEntries(maxEntries)), errEntries},
		"one large plan":             {claiming(maxPlanBytes + 1), errPlanSize},
		"too much in all":            {claiming(maxPlanBytes, maxPlanBytes, 1), errArchiveSize},
		"a size that overflows":      {claiming(1 << 63), errArchiveSize},
		"three zips deep":            {zipped("a.zip", zipped("b.zip", zipped("plan.json", sample))), errWrapped},
	} {
		if _, err := readZip(test.text); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v, want %v", name, err, test.want)
		}
	}
}

// endless repeats a text.
type endless string

func (e endless) Read(p []byte) (int, error) { return copy(p, e), nil }

func TestStreamLimits(t *testing.T) {
	nested := func(section string, depth int) io.Reader {
		return strings.NewReader(fmt.Sprintf(`{"format_version":"1.2","resource_changes":[],%q:{"v":{"value":%s%s}}}`,
			section, strings.Repeat("[", depth-3), strings.Repeat("]", depth-3)))
	}
	const opening = `{"format_version":"1.2","variables":{"v":{"value":`
	for name, test := range map[string]struct {
		in   io.Reader
		want error
		slow bool
	}{
		"as deep as allowed":    {in: nested("variables", maxNesting)},
		"deeper":                {in: nested("variables", maxNesting+1), want: errNesting},
		"deeper, in a skip":     {in: nested("planned_values", 100_000), want: errNesting},
		"a list of small parts": {in: strings.NewReader(opening + "[" + strings.Repeat("0,", maxValueParts) + "0]}}}"), want: errValueSize, slow: true},
		"lists alone":           {in: strings.NewReader(strings.Repeat("[", 1000)), want: errNesting},
		"endless plans":         {in: endless(`{"format_version":"1.2","planned_values":{}}` + "\n"), want: errPlans},
		"endless objects":       {in: endless("{}\n"), want: errPlans, slow: true},
		"endless lines":         {in: endless(strings.Repeat("a\n", bufferBytes)), want: errPlanSize, slow: true},
		"an endless string": {
			in: io.MultiReader(strings.NewReader(opening+`"`), endless(strings.Repeat("a", bufferBytes))), want: errPlanSize, slow: true,
		},
	} {
		if test.slow && testing.Short() {
			continue
		}
		if _, err := Read(test.in, "plan.json"); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v, want %v", name, err, test.want)
		}
	}
}

func TestAllFilesOfAnArchiveShareTheLimitOnParts(t *testing.T) {
	u, text := newUnpacker(maxArchiveBytes), zipped("a.json", sample, "b.json", sample)
	must(u.stream(strings.NewReader(sample), "plan.json"))
	u.values.total = maxParts - u.values.total
	if plans, err := u.stream(strings.NewReader(text), "artifact"); len(plans) != 1 || !errors.Is(err, errParts) {
		t.Errorf("got %d plans and %v", len(plans), err)
	}
}

func TestASmallObjectWeighsWhatItTakes(t *testing.T) {
	const objects = 1000
	u := newUnpacker(maxArchiveBytes)
	u.values.total = maxParts - objects*leastObjectParts
	text := `{"format_version":"1.2","resource_changes":[],"variables":{"v":{"value":[` + strings.Repeat(`{"a":1},`, objects) + `1]}}}`
	if _, err := u.stream(strings.NewReader(text), "plan.json"); !errors.Is(err, errParts) {
		t.Errorf("got %v", err)
	}
}
