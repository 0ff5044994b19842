package pack

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
)

type object = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func read(text []byte) *plan.Plan { return must(plan.Read(bytes.NewReader(text), "plan.json"))[0] }

func packed(p *plan.Plan) []byte {
	result := Redact(p).Plan
	result.Root = "."
	var out bytes.Buffer
	must(0, plan.WritePacked(&out, result))
	return out.Bytes()
}

// planWith takes members of the plan's top level, as JSON.
func planWith(members ...string) *plan.Plan {
	return read([]byte(`{"format_version":"1.2","planned_values":{},` + strings.Join(members, ",") + `}`))
}

// changes takes a type, its attributes and their marks in turn.
func changes(parts ...string) string {
	var list []string
	for i := 0; i < len(parts); i += 3 {
		list = append(list, fmt.Sprintf(`{"address":"%s.r%d","change":{"actions":["create"],"after":%s,"after_sensitive":%s}}`,
			parts[i], i, parts[i+1], parts[i+2]))
	}
	return `"resource_changes":[` + strings.Join(list, ",") + `]`
}

func unmarked(kind, attributes string) string { return changes(kind, attributes, "{}") }
func variable(name, value string) string {
	return `"variables":{"` + name + `":{"value":` + value + `}}`
}
func rootModule(members string) string { return `"configuration":{"root_module":{` + members + `}}` }

func TestSecretsGo(t *testing.T) {
	for name, members := range map[string][]string{
		"a marked name":             {changes("a", `{"name":"canary-1"}`, `{"name":true}`)},
		"a marked number":           {changes("a", `{"code":73914628,"copy":73914628,"note":"is 73914628"}`, `{"code":true}`)},
		"a marked map's key":        {changes("a", `{"map":{"canary-1":"x"}}`, `{"map":true}`)},
		"a copy in upper case":      {changes("a", `{"b":"canary-1","c":"CANARY-1"}`, `{"b":true}`)},
		"a copy of a marked JSON":   {changes("a", `{"b":"{\"password\":\"canary-1\"}","c":"canary-1"}`, `{"b":true}`)},
		"a copy of marked base64":   {changes("a", `{"b":"Y2FuYXJ5LTE=","c":"canary-1"}`, `{"b":true}`)},
		"a copy in a policy":        {changes("a", `{"b":"canary-1","policy":"{\"Statement\":{\"Sid\":\"canary-1\"}}"}`, `{"b":true}`)},
		"an unmarked source":        {variable("x", `"canary-1"`), changes("a", `{"b":"canary-1"}`, `{"b":true}`)},
		"a marked output":           {unmarked("a", `{"b":"canary-1"}`), `"output_changes":{"o":{"after":"canary-1","after_sensitive":true}}`},
		"an output of an object":    {unmarked("a", `{"b":"canary-1"}`), `"output_changes":{"o":{"after":{"c":"canary-1"},"after_sensitive":true}}`},
		"a value that drifted":      {unmarked("a", `{"b":"x/canary-1"}`), `"resource_drift":[{"change":{"before":{"c":"canary-1"},"before_sensitive":{"c":true}}}]`},
		"a password's name":         {unmarked("a", `{"masterUserPassword":"canary","copy":"canary"}`)},
		"a token's name":            {variable("settings", `{"ci":{"deploy_token":"canary-1"}}`)},
		"a map of tokens":           {variable("tokens", `{"ci":"canary-1"}`)},
		"environment pairs":         {unmarked("a", `{"env":[{"name":"X","value":"canary-1"}]}`), variable("x", `"canary-1"`)},
		"an environment map":        {unmarked("a", `{"environment":[{"variables":{"X":"canary","user_name":"canary-2"}}]}`)},
		"an environment list":       {unmarked("a", `{"env":["X=canary"]}`)},
		"a pair with a telling key": {unmarked("helm_release", `{"set":[{"name":"db.password","value":"canary"}]}`)},
		"user data":                 {unmarked("a", `{"user_data":"echo canary"}`)},
		"instance metadata":         {unmarked("google_compute_instance", `{"metadata":{"x":"canary"}}`)},
		"a flag's value":            {unmarked("a", `{"options":["--token","canary-1","--password=canary-2"]}`)},
		"a URL's password":          {unmarked("a", `{"name":"https://u:canary-1@host/"}`), variable("x", `"canary-1"`)},
		"a connection string":       {unmarked("a", `{"b":"Server=db;Pwd=canary-1;","c":"u:canary-2@tcp(db)/x","d":"https://h/?sig=canary"}`)},
		"a document":                {unmarked("a", `{"definitions":"[{\"environment\":[{\"name\":\"X\",\"value\":\"canary-1\"}]}]"}`), variable("x", `"canary-1"`)},
		"several lines":             {unmarked("a", `{"b":"one\ncanary"}`)},
		"a known form":              {unmarked("a", `{"name":"ghp_`+strings.Repeat("canary", 6)+`"}`)},
		"a generated text":          {variable("x", `"canaryQ8sue8x0uQDsDJY6"`)},
		"a generated password":      {changes("random_string", `{"id":"canary-1","result":"canary-1"}`, "{}", "a", `{"password":"canary-1"}`, "{}")},
		"a plan without marks":      {changes("random_password", `{"result":"canary-1"}`, "null", "aws_ssm_parameter", `{"value":"canary-2"}`, "null")},
		"remote state":              {`"prior_state":{"values":{"root_module":{"resources":[{"address":"data.terraform_remote_state.a","mode":"data","values":{"outputs":{"x":"canary"}}}]}}}`},
		"a provider's settings":     {variable("y", `"canary-2"`), `"configuration":{"provider_config":{"p":{"expressions":{"x":{"constant_value":"canary"},"y":{"references":["var.y"]}}}}}`},
		"a constant without value":  {rootModule(`"resources":[{"address":"a.b","expressions":{"x":{"constant_value":["canary"]}},"provisioners":[{"type":"canary"}]}]`)},
		"a default and its words":   {rootModule(`"variables":{"name":{"default":"canary-1","sensitive":true,"description":"canary"}}`)},
		"a module's source":         {rootModule(`"module_calls":{"m":{"source":"git::https://canary@host/m.git?sshkey=canary&ref=v1"}}`)},
		"a module's secret input":   {variable("x", `"canary-1"`), rootModule(`"module_calls":{"m":{"expressions":{"in":{"references":["var.x"]}},"module":{"variables":{"in":{"sensitive":true}}}}}`)},
		"user data not yet known":   {variable("x", `"canary-1"`), rootModule(`"resources":[{"address":"a.b","expressions":{"user_data":{"references":["var.x","c.d"]}}}]`)},
		"any other attribute":       {unmarked("a", `{"frob":"canary","deep":[{"er":["canary"]}],"description":"canary"}`), variable("frob", `"canary-2"`)},
		"a name in a user's map":    {unmarked("a", `{"triggers":{"name":"canary","b":[{"id":"canary"}]}}`), variable("name", `"canary-2"`)},
		"a map's key":               {unmarked("a", `{"m":{"canary-1":"x"}}`), variable("m", `{"canary-2":"x"}`)},
		"a policy's condition":      {unmarked("aws_iam_role", `{"assume_role_policy":"{\"Statement\":{\"Condition\":{\"StringEquals\":{\"sts:ExternalId\":\"canary\"}}}}"}`)},
		"a policy that is no grant": {unmarked("a", `{"config":"{\"bindings\":[{\"role\":\"canary\"}]}"}`)},
		"a generated id":            {unmarked("random_string", `{"id":"canary-1","result":"canary-1"}`)},
		"a hash as an id":           {unmarked("local_sensitive_file", `{"id":"73914628`+strings.Repeat("ab", 16)+`"}`)},
		"a secret beside a name":    {unmarked("a", `{"name":"web"}`), variable("x", `"web,canary"`)},
		"a link as an id":           {unmarked("a", `{"id":"https://h/in?t=canary-1"}`), variable("x", `"canary-1"`)},
		"a token as an instance key": {`"resource_changes":[{"address":"module.m[\"https://h/?token=canary\"].a.b[\"ghp_` + strings.Repeat("canary", 6) +
			`\"]","change":{"actions":["create"]}}]`},
		"a key in a replace path": {`"resource_changes":[{"address":"a.b","change":{"actions":["create"],"after":{"m":{"canary.1":"x"}},` +
			`"after_sensitive":{"m":true},"replace_paths":[["m","canary.1"]]}}]`},
	} {
		if text := packed(planWith(members...)); bytes.Contains(bytes.ToLower(text), []byte("canary")) || bytes.Contains(text, []byte("73914628")) {
			t.Errorf("%s got through: %s", name, text)
		}
	}
}

func TestWhatTheRulesNeedStays(t *testing.T) {
	for name, members := range map[string][]string{
		"a secret's name":          {variable("secrets", `["db-password"]`), unmarked("google_secret_manager_secret", `{"secret_id":"db-password"}`)},
		"parts of names":           {variable("tokens", `["ci","deploy-1"]`), changes("a", `{"name":"token-ci"}`, "{}", "a", `{"name":"token-deploy-1"}`, "{}")},
		"a name in a variable":     {unmarked("a", `{"name":"orders-1","env":[{"name":"BUCKET","value":"orders-1"}]}`)},
		"a secret's full name":     {unmarked("a", `{"secret":"projects/p/secrets/s","kms_key":"arn:aws:kms:r:1:key/k"}`)},
		"a full name's last part":  {changes("a", `{"vpc":"projects/p/global/networks/net-1"}`, "{}", "a", `{"vpc":"net-1"}`, "{}")},
		"a place, in a variable":   {variable("p", `"acme-1"`), `"configuration":{"provider_config":{"google":{"expressions":{"project":{"references":["var.p"]}}}}}`},
		"names between commas":     {variable("teams", `"web, billing"`), changes("a", `{"name":"t-web"}`, "{}", "a", `{"name":"t-billing"}`, "{}")},
		"a flag given as -var":     {`"variables":{"a":{"value":"true"},"b":{"value":"3"}}`},
		"an id cut for a name":     {changes("random_uuid", `{"id":"ee47f82f-f658"}`, "{}", "a", `{"name":"t-ee47f82f"}`, "{}")},
		"a block's name":           {unmarked("kubernetes_role_binding", `{"subject":[{"kind":"","name":"devs-1"}],"metadata":[{"namespace":"web-1"}]}`)},
		"empty values":             {changes("a", `{"password":"","token":null,"keys":[],"pin":0,"flag":false}`, "true")},
		"a grant":                  {unmarked("google_service_account_iam_member", `{"role":"roles/iam.serviceAccountTokenCreator","member":"group:secret@example.com"}`)},
		"a policy":                 {unmarked("aws_s3_bucket_policy", `{"policy":"{\n\"Statement\": [{\"Action\": \"secretsmanager:GetSecretValue\"}]}"}`)},
		"permissions on secrets":   {unmarked("azurerm_key_vault_access_policy", `{"secret_permissions":["Get"],"object_id":"6a4c1d2e-0b1f-4c6e-9d57-3f2a1b0c9e8d"}`)},
		"facts about a password":   {unmarked("a", `{"password_length":16,"secret_name":"order-id"}`)},
		"a name that looks random": {unmarked("a", `{"name":"Q8sue8x0uQDsDJY6BZkD"}`)},
	} {
		if text := packed(planWith(members...)); bytes.Contains(text, []byte(plan.DigestPrefix)) {
			t.Errorf("%s was hidden: %s", name, text)
		}
	}
}

func TestDigestsCompareAsTheirValuesDo(t *testing.T) {
	for _, test := range []struct {
		a, b string
		same bool
	}{
		{"canary-1", "canary-1", true},
		{"canary-1", "canary-2", false},
		{"canary-1", "CANARY-1", false},
		{"canary-1\n", "canary-1", true},
		{"b/canary-1", "canary-1", true},
		{`{"a": 1, "b": "canary"}`, `{"b":"canary","a":1}`, true},
		{`{"Statement":[{"Action":["canary"]}]}`, `{"Statement":{"Action":"canary"}}`, true},
	} {
		values := must(json.Marshal(object{"a": test.a, "b": test.b}))
		after := read(packed(planWith(changes("a", string(values), "true")))).Changes[0].After
		a, _ := after.Attr("a").Scalar()
		b, _ := after.Attr("b").Scalar()
		if provider.Same("bucket", a, b) != test.same || strings.Contains(a+b, "canary") {
			t.Errorf("%q and %q became %q and %q", test.a, test.b, a, b)
		}
	}
}

func TestTextsOfTheRepositoryStayUnlessTheyAreSecrets(t *testing.T) {
	for text, stays := range map[string]bool{
		"large-1": true, "from-outside": false, "in-a-token": false, "is-marked": false, "Q8sue8x0uQDsDJY6BZkD": false, "https://u:p@host/": false,
	} {
		p := planWith(variable("x", `"`+text+`"`), changes("a", `{"api_token":"in-a-token","b":"is-marked"}`, `{"b":true}`))
		p.Written = func() map[string]bool { return map[string]bool{text: text != "from-outside"} }
		for _, shown := range []string{read(packed(p)).Variables["x"].Shown(), Veiled(p).Variables["x"].Shown()} {
			if (shown == text) != stays {
				t.Errorf("%q is shown as %q", text, shown)
			}
		}
	}
}

func TestADigestKeepsTheIdsThatItsTextMentions(t *testing.T) {
	p := read(packed(planWith(changes("a", `{"id":"queue-0001"}`, "{}", "b", `{"redrive":"canary to queue-0001"}`, "{}"))))
	value := p.Changes[1].After.Attr("redrive")
	if text, _ := value.Scalar(); !strings.HasSuffix(text, " queue-0001") || strings.Contains(text, "canary") || value.Shown() != "(sensitive)" {
		t.Errorf("got %q", text)
	}
}

func TestEachPackHasItsOwnKey(t *testing.T) {
	p := planWith(unmarked("a", `{"token":"canary-1"}`))
	first, second := read(packed(p)).Changes[0].After.Attr("token"), read(packed(p)).Changes[0].After.Attr("token")
	if first.Raw() == second.Raw() || !first.IsSensitive() {
		t.Errorf("got %v and %v", first.Raw(), second.Raw())
	}
}

func TestAMarkedKeyIsCounted(t *testing.T) {
	p := planWith(`"resource_changes":[{"address":"a.b[\"canary-1\"]","change":{"actions":["create"],"after":{"c":"canary-1"},"after_sensitive":true}}]`)
	if result := Redact(p); result.MarkedKeys != 1 || result.Plan.Changes[0].After.Attr("c").Raw() == "canary-1" {
		t.Errorf("got %+v", result)
	}
}

func TestAFailedPlanBringsItsDownloadedModules(t *testing.T) {
	const source = `variable "x" {
  sensitive = true
  default   = <<-EOT
    canary
  EOT
}
variable "admin_password" { default = "canary" }
locals {
  token = "canary"
  url   = "https://u:canary@host/${var.x}"
  roles = [for r in var.roles : r.name]
}
`
	root := fstest.MapFS{
		plan.ManifestFile:                         {Data: []byte(`{"Modules":[{"Key":"m","Source":"git::https://u:canary@host/m.git","Dir":".terraform/modules/m"}]}`)},
		plan.ModulesFolder + "/m/main.tf":         {Data: []byte(source)},
		plan.ModulesFolder + "/m/secrets.tfvars":  {Data: []byte("canary")},
		plan.ModulesFolder + "/unrelated/main.tf": {Data: []byte("canary")},
	}
	p := read([]byte("Error: Unsupported attribute\n\n  on .terraform/modules/m/main.tf line 11, in locals:\n  11: canary\n\nIt is \"canary\".\n"))
	p.Downloaded = must(Downloaded(ModulesFolder(root, ""), p.Diagnostics, false))
	text := packed(p)
	got := read(text)
	if bytes.Contains(text, []byte("canary")) || !got.Failed || len(got.Diagnostics) != 1 || len(got.Downloaded) != 2 {
		t.Fatalf("got %s", text)
	}
	module := got.Downloaded[got.Diagnostics[0].File]
	if _, problems := hclsyntax.ParseConfig(module, "", hcl.InitialPos); problems.HasErrors() ||
		strings.Split(string(module), "\n")[10] != strings.Split(source, "\n")[10] {
		t.Errorf("%v in\n%s", problems, module)
	}
}

// Users upgrade the runner and the server at different times, so the fixture is never changed.
func TestVersion1StillOpens(t *testing.T) {
	p := read(must(os.ReadFile("testdata/version-1.json")))
	change := p.Changes[0]
	got := fmt.Sprintln(p.Packed, p.Root, p.Label, p.VarFiles, p.Version, p.OpenTofu, p.Time.Year(), p.Failed, p.Incomplete, p.Diagnostics,
		string(p.Downloaded[".terraform/modules/m/main.tf"]), p.Variables["names"].Raw(), p.Variables["pin"].Shown(), p.Variables["odd"].IsUnknown(),
		change.Address, change.Previous, change.Deposed, change.Provider, change.Actions, change.Reason, change.Importing, change.ReplacePaths,
		change.Before.Attr("size").Shown(), change.Before.Attr("password").Shown(), change.After.Attr("id").Shown(),
		p.DataSources[0].Address, p.DataSources[0].Value.Raw(), p.Config.RootModule.Resources[0].Expressions["name"].References)
	const want = `true envs/prod blue [prod.tfvars] 1.11.5 true 2026 true targeted [{Invalid index Detail. a.b .terraform/modules/m/main.tf 1 2 locals}] ` +
		`locals {} [a b] (sensitive) true a.b["k"] a.b[0] 00000001 google [delete create] replace_because_cannot_update true [disk.0.size] ` +
		"9007199254740993 (sensitive) (known after apply) data.c.d map[id:7] [var.names]\n"
	if got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestTheFormatIsStillVersion1(t *testing.T) {
	want := must(os.ReadFile("testdata/version-1.json"))
	var got bytes.Buffer
	must(0, plan.WritePacked(&got, read(want)))
	if provider.Canonical(got.String()) != provider.Canonical(string(want)) {
		t.Errorf("an older steadyplan must read this alike, or it needs a new version:\n%s", &got)
	}
}
