package plan

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"steadyplan/checks/addrs"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"
	"golang.org/x/text/encoding/unicode"
)

const (
	sample = `{"format_version":"1.2","terraform_version":"1.15.5","variables":{"pin":{"value":"canary"}},` +
		`"planned_values":{"root_module":{"resources":[{"address":"a.b","values":{"note":"} \" \\"}}]}},` +
		`"resource_changes":[{"address":"module.m[\"é.😀\"].a.b[0]","provider_name":"registry.terraform.io/hashicorp/google-beta",` +
		`"change":{"actions":["delete","create"],"before":{"size":9007199254740993,"token":"canary"},"after":{"size":1.50},` +
		`"after_unknown":{"id":true},"before_sensitive":{"token":true},"replace_paths":[["disk",0,"size"]]}}],` +
		`"configuration":{"root_module":{"variables":{"pin":{"sensitive":true}}}},"applyable":true,"complete":true,"errored":false}`
	failedLog = "╷\n│ Error: Unsupported argument\n│ \n│   on main.tf line 3, in resource \"a\" \"b\":\n╵\n"
	goodLog   = `{"@level":"info","@message":"Terraform 1.15.5","@module":"terraform.ui","type":"version"}` + "\n"
	planText  = "Terraform will perform the following actions:\n\nPlan: 1 to add, 0 to change, 0 to destroy.\n"
	stateJSON = `{"format_version":"1.0","terraform_version":"1.15.5","values":{"outputs":{"a":{"value":"canary"}}}}`
)

var internals = cmp.AllowUnexported(Value{}, addrs.Key{})

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readOne(t *testing.T, text string) *Plan {
	t.Helper()
	plans, err := Read(strings.NewReader(text), "plan.json")
	if err != nil || len(plans) != 1 {
		t.Fatalf("got %d plans and %v, want one plan", len(plans), err)
	}
	return plans[0]
}

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	must(io.WriteString(w, text))
	must(0, w.Close())
	return b.String()
}

func utf16(text string, order unicode.Endianness, mark unicode.BOMPolicy) string {
	return must(unicode.UTF16(order, mark).NewEncoder().String(text))
}

func mangled() map[string]string {
	var pretty bytes.Buffer
	must(0, json.Indent(&pretty, []byte(sample), "", "\t"))
	var sections map[string]json.RawMessage
	must(0, json.Unmarshal([]byte(sample), &sections))
	crlf := strings.ReplaceAll(pretty.String(), "\n", "\r\n") + "\r\n"
	return map[string]string{
		"byte order mark":      "\ufeff" + sample,
		"PowerShell":           utf16(crlf, unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":             utf16(sample, unicode.BigEndian, unicode.UseBOM),
		"UTF-16 without mark":  utf16(sample, unicode.LittleEndian, unicode.IgnoreBOM),
		"pretty with CRLF":     "\r\n  " + crlf,
		"sorted keys":          string(must(json.Marshal(sections))),
		"future fields":        `{"novel":[{"resources":7}],` + strings.Replace(sample[1:], `"actions"`, `"novel":{"a":[1]},"actions"`, 1),
		"newer minor format":   strings.Replace(sample, `"1.2"`, `"1.9"`, 1),
		"gzip":                 gzipped(sample),
		"gzip of UTF-16":       gzipped(utf16(sample, unicode.LittleEndian, unicode.UseBOM)),
		"setup-terraform":      "[command]/bin/terraform show -json p\n" + sample + "\n::debug::stdout: " + sample + "%0A\n::set-output name=stdout::" + sample + "%0A\n",
		"Terragrunt's prefix":  "10:38:34.278 INFO   Downloading {x}\n\x1b[0;90m10:38:35.1\x1b[0m STDOUT [app] terraform: " + sample + "\x1b[0m\n",
		"Terragrunt's JSON":    `{"time":"10:38","level":"info","msg":"Downloading"}` + "\n" + sample + "\n",
		"after the plan's log": goodLog + planText + sample,
		"pretty after a line":  "Initializing\n" + pretty.String(),
	}
}

func TestReadDecodesAChange(t *testing.T) {
	want := &Plan{
		Origin: "plan.json", Version: "1.15.5", HoldsSecrets: true,
		Variables: map[string]Value{"pin": NewValue("canary", nil, true)},
		Changes: []*Change{{
			Address:  addrs.Address{Module: addrs.ModulePath{{Name: "m", Key: addrs.NameKey("é.😀")}}, Type: "a", Name: "b", Key: addrs.IndexKey(0)},
			Provider: "google-beta", Actions: tfjson.Actions{"delete", "create"}, ReplacePaths: []string{"disk.0.size"},
			Before: NewValue(map[string]any{"size": json.Number("9007199254740993"), "token": "canary"}, nil, map[string]any{"token": true}),
			After:  NewValue(map[string]any{"size": json.Number("1.50")}, map[string]any{"id": true}, nil),
		}},
		Config: &tfjson.Config{RootModule: &tfjson.ConfigModule{Variables: map[string]*tfjson.ConfigVariable{"pin": {Sensitive: true}}}},
	}
	if diff := cmp.Diff(want, readOne(t, sample), internals); diff != "" {
		t.Error(diff)
	}
}

func TestReadSeesThroughMangling(t *testing.T) {
	want := []*Plan{readOne(t, sample)}
	for name, text := range mangled() {
		t.Run(name, func(t *testing.T) {
			for _, r := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
				got, err := Read(r, "plan.json")
				if diff := cmp.Diff(want, got, internals); diff != "" || err != nil {
					t.Error(err, diff)
				}
			}
		})
	}
}

func TestReadSeveralPlans(t *testing.T) {
	for name, test := range map[string]struct {
		text         string
		good, failed int
		err          error
	}{
		"one a line":              {text: sample + "\n" + sample + "\n", good: 2},
		"on one line":             {text: sample + sample, good: 2},
		"files joined with marks": {text: "\ufeff" + sample + "\n\ufeff" + sample, good: 2},
		"one unit failed":         {text: sample + "\n" + failedLog + sample, good: 2, failed: 1},
		"one unit did not start":  {text: sample + "\nERROR  1 error occurred:\n", good: 1, err: errUnitFailed},
		"one is cut off":          {text: sample + "\n" + sample[:100] + "\n" + sample, good: 1, err: errCutOff},
		"one lost its beginning":  {text: sample + "\nINFO " + sample[40:], good: 1, err: errDamaged},
		"one is a state":          {text: sample + "\n" + stateJSON, good: 1, err: errState},
		"a log that quotes JSON":  {text: "Error: Invalid body\n\n{\"a\":1}\n{\"b\": oops}\n", failed: 1},
	} {
		t.Run(name, func(t *testing.T) {
			plans, err := Read(strings.NewReader(test.text), "all.json")
			counts, origins := map[bool]int{}, map[string]bool{}
			for _, p := range plans {
				counts[p.Failed]++
				origins[p.Origin] = true
			}
			if counts[false] != test.good || counts[true] != test.failed || len(origins) != len(plans) || !errors.Is(err, test.err) {
				t.Errorf("got %d good and %d failed plans from %v, and %v", counts[false], counts[true], origins, err)
			}
		})
	}
}

type refusal struct {
	text string
	want error
}

func refusals() map[string]refusal {
	var tarball bytes.Buffer
	must(0, tar.NewWriter(&tarball).WriteHeader(&tar.Header{Name: "plan.json"}))
	with := func(old, replacement string) string { return strings.Replace(sample, old, replacement, 1) }
	return map[string]refusal{
		"empty":                 {"", errEmpty},
		"blank":                 {"\ufeff \r\n", errEmpty},
		"empty object":          {"{}\n", errEmpty},
		"binary plan":           {binaryPlan(), errBinaryPlan},
		"gzipped binary plan":   {gzipped(binaryPlan()), errBinaryPlan},
		"encrypted plan":        {`{"meta":{},"encrypted_data":"canary","encryption_version":"v0"}`, errBinaryPlan},
		"state":                 {stateJSON, errState},
		"empty state":           {`{"format_version":"1.0"}`, errState},
		"raw state":             {`{"version":4,"terraform_version":"1.15.5","lineage":"canary","resources":[]}`, errState},
		"log without errors":    {goodLog, errStream},
		"plan text":             {planText, errPlanText},
		"newer format":          {`{"format_version":"2.0","resource_changes":{"canary":1}}`, errNewer},
		"newer pack":            {`{"steadyplan_pack":{"version":2,"root":["canary"]}}`, errNewerPack},
		"pack that leaves":      {`{"steadyplan_pack":{"version":1,"root":"../canary"}}`, errRoot},
		"no format":             {with(`"format_version":"1.2",`, ""), errNoFormat},
		"other JSON":            {`{"canary":1}`, errOtherJSON},
		"other text":            {"canary\n", errOtherText},
		"stray brace":           {with(`]}},"resource_changes"`, `]}}},"resource_changes"`), errDamaged},
		"bad token":             {with(`"size":1.50`, `"size":canary`), errDamaged},
		"plan inside a string":  {string(must(json.Marshal(map[string]string{"msg": sample}))), errDamaged},
		"changes are no list":   {`{"format_version":"1.2","resource_changes":"canary"}`, errMalformed},
		"null change":           {with(`"resource_changes":[`, `"resource_changes":[null,`), errMalformed},
		"no actions":            {with(`"delete","create"`, ""), errMalformed},
		"unknown action":        {with(`"delete"`, `"canary"`), errUnknownAction},
		"bad address":           {with(`.a.b[0]`, `.canary`), errMalformed},
		"cut-off gzip":          {gzipped(sample)[:100], errArchive},
		"gzip without checksum": {gzipped(sample)[:len(gzipped(sample))-4], errArchive},
		"cut-off zip":           {zipped("plan.json", sample)[:100], errArchive},
		"tar":                   {tarball.String() + sample, errWrapped},
		"three layers":          {gzipped(gzipped(gzipped(sample))), errWrapped},
	}
}

func TestReadRefusesByName(t *testing.T) {
	for name, test := range refusals() {
		t.Run(name, func(t *testing.T) {
			plans, err := Read(strings.NewReader(test.text), "plan.json")
			if len(plans) > 0 || !errors.Is(err, test.want) {
				t.Fatalf("got %d plans and %v, want %v", len(plans), err, test.want)
			}
			if message := err.Error(); !strings.HasPrefix(message, "plan.json: ") || strings.Contains(message, "canary") {
				t.Errorf("%q must name the file and quote nothing", message)
			}
		})
	}
}

func TestReadRefusesEveryCut(t *testing.T) {
	for end := 1; end < len(sample); end++ {
		if plans, err := Read(strings.NewReader(sample[:end]), "plan.json"); len(plans) > 0 || !errors.Is(err, errCutOff) {
			t.Fatalf("cut at %d: got %d plans and %v", end, len(plans), err)
		}
	}
}

func TestReadReportsAFaultOfTheSource(t *testing.T) {
	fault := errors.New("connection reset")
	if plans, err := Read(io.MultiReader(strings.NewReader(sample+"\n"), iotest.ErrReader(fault)), "-"); len(plans) > 0 || !errors.Is(err, fault) {
		t.Errorf("got %d plans and %v", len(plans), err)
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range mangled() {
		f.Add([]byte(text))
	}
	for _, test := range refusals() {
		f.Add([]byte(test.text))
	}
	f.Add([]byte(sample + "\n" + failedLog))
	f.Add(must(os.ReadFile(filepath.Join("testdata", "modes", "tofu-targeted.json"))))
	f.Fuzz(func(t *testing.T, data []byte) {
		plans, err := Read(bytes.NewReader(data), "plan.json")
		if len(plans) == 0 && err == nil {
			t.Fatal("neither a plan nor an error")
		}
		trickled, trickledErr := Read(iotest.HalfReader(bytes.NewReader(data)), "plan.json")
		if err == nil && (trickledErr != nil || len(trickled) != len(plans)) {
			t.Fatalf("%d plans, but in smaller reads %d and %v", len(plans), len(trickled), trickledErr)
		}
		for _, p := range plans {
			for _, change := range p.Changes {
				if _, err := addrs.ParseAddress(change.Address.String()); err != nil {
					t.Fatalf("%s: %v", change.Address, err)
				}
			}
		}
	})
}
