package checks_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"steadyplan/checks"
	"steadyplan/checks/plan"
	"steadyplan/checks/plan/pack"
	"steadyplan/checks/source"
)

// plant adds texts under made-up names to every object, data source, set of variables and block of a plan's JSON.
func plant(part any, under string) {
	switch part := part.(type) {
	case []any:
		for _, inner := range part {
			plant(inner, under)
		}
	case map[string]any:
		for name, inner := range part {
			plant(inner, name)
		}
		texts := map[string]any{"flavour": "zq-one", "wibble": []any{map[string]any{"knob": "zq two"}}, "misc": map[string]any{"name": "zq-3", "zq-key": "x"}}
		for name, text := range texts {
			switch _, isState := part["root_module"]; {
			case under == "before", under == "after", under == "values" && !isState:
				part[name] = text
			case under == "expressions":
				part[name] = map[string]any{"constant_value": text}
			case under == "planted variables":
				part[name] = map[string]any{"value": text}
			}
		}
	}
}

func TestPlantedTextsAreNeitherPackedNorShown(t *testing.T) {
	forEachCase(t, func(t *testing.T, c recorded) {
		data, err := os.ReadFile(path.Join(c.dir, "plan.json"))
		request := c.request()
		if err != nil || len(request.Plans) == 0 {
			t.Skip("the case has a log, or no plan")
		}
		var document map[string]any
		must(0, json.Unmarshal(data, &document))
		if plant(document, ""); document["variables"] == nil {
			document["variables"] = map[string]any{}
		}
		plant(document["variables"], "planted variables")
		plain, planted := request.Plans[0], must(plan.Read(bytes.NewReader(must(json.Marshal(document))), "plan.json"))[0]
		plain.Changes, plain.DataSources, plain.Variables, plain.Config = planted.Changes, planted.DataSources, planted.Variables, planted.Config
		plain.Written = func() map[string]bool { return source.NewRepo(request.Head).Written(plain) }

		var file bytes.Buffer
		must(0, plan.WritePacked(&file, pack.Redact(plain).Plan))
		if report := must(json.Marshal(checks.Run(request))); holdsPlanted(string(report)) || holdsPlanted(file.String()) {
			t.Errorf("a planted text is in\n%s\nor in\n%s", report, &file)
		}
		if diff := cmp.Diff(allShown(pack.Veiled(plain)), allShown(must(plan.Read(&file, "plan.json"))[0])); diff != "" {
			t.Errorf("plain (-) and packed (+):\n%s", diff)
		}
	})
}

var digests = regexp.MustCompile(plan.DigestPrefix + "[a-z2-7]{24}")

// holdsPlanted looks past digests, which are random and may end in "zq".
func holdsPlanted(text string) bool {
	text = digests.ReplaceAllString(text, "#")
	return strings.Contains(text, "zq-") || strings.Contains(text, "zq ")
}

// allShown counts what Shown gives for the scalars of a plan's objects.
func allShown(p *plan.Plan) map[string]int {
	shown := map[string]int{}
	var visit func(plan.Value)
	visit = func(value plan.Value) {
		if text, _ := value.Scalar(); text != "" {
			shown[value.Shown()]++
		}
		for _, name := range value.Names() {
			visit(value.Attr(name))
		}
		for _, element := range value.Elements() {
			visit(element)
		}
	}
	for _, change := range p.Changes {
		visit(change.Before)
		visit(change.After)
	}
	for _, read := range p.DataSources {
		visit(read.Value)
	}
	return shown
}

func TestAGrantOnAMarkedTargetIsMatchedInEverySpelling(t *testing.T) {
	for _, test := range []struct{ objectType, object, grantType, attribute, target, rest string }{
		{"google_pubsub_topic", `"name":"NAME","project":"demo"`, "google_pubsub_topic_iam_member", "topic", "NAME", `"role":"roles/a","member":"user:a@b.c"`},
		{"google_pubsub_topic", `"name":"NAME","project":"demo"`, "google_pubsub_topic_iam_member", "topic", "projects/demo/topics/NAME", `"role":"roles/a","member":"user:a@b.c"`},
		{"google_storage_bucket", `"name":"NAME"`, "google_storage_bucket_iam_member", "bucket", "b/NAME", `"role":"roles/a","member":"user:a@b.c"`},
		{
			"google_service_account", `"account_id":"NAME","project":"demo","email":"NAME@demo.iam.gserviceaccount.com"`, "google_service_account_iam_member",
			"service_account_id", "projects/demo/serviceAccounts/NAME@demo.iam.gserviceaccount.com", `"role":"roles/a","member":"user:a@b.c"`,
		},
		{
			"aws_lambda_function", `"function_name":"NAME","arn":"arn:aws:lambda:eu-west-1:111122223333:function:NAME"`, "aws_lambda_permission",
			"function_name", "arn:aws:lambda:eu-west-1:111122223333:function:NAME", `"action":"lambda:InvokeFunction","principal":"sns.amazonaws.com"`,
		},
	} {
		// One name is too short to be sought inside other texts, and one is also the block's.
		for _, name := range []string{"canary-0001", "web", "this"} {
			plain, packed := plainAndPacked(strings.ReplaceAll(fmt.Sprintf(`{"format_version":"1.2","complete":true,"resource_changes":[
				{"address":"%s.this","change":{"actions":["delete","create"],"before":{%[2]s},"after":{%[2]s}}},
				{"address":"%s.g","change":{"actions":["no-op"],"before":{"%[4]s":"%[5]s",%[6]s},"after":{"%[4]s":"%[5]s",%[6]s},
					"before_sensitive":{"%[4]s":true},"after_sensitive":{"%[4]s":true}}}]}`,
				test.objectType, test.object, test.grantType, test.attribute, test.target, test.rest), "NAME", name))
			want, got := checks.Run(checks.Request{Plans: plain}), checks.Run(checks.Request{Plans: packed})
			reports := string(must(json.Marshal([]any{want, got})))
			if !strings.Contains(strings.Join(gist(got), ""), "grant-lost") || !cmp.Equal(gist(want), gist(got)) || strings.Contains(reports, "canary") {
				t.Errorf("%s on %s: plain %v, packed %v", test.target, name, gist(want), gist(got))
			}
		}
	}
}
