package permissions_test

import (
	"slices"
	"strings"
	"testing"

	"steadyplan/checks/plan"
)

const (
	topic      = "google_pubsub_topic.t"
	topicGrant = "google_pubsub_topic_iam_member.g"
	topicA     = "name=a id=projects/p/topics/a"
	topicB     = "name=b id=projects/p/topics/b"
	onA        = "topic=projects/p/topics/a" + viewer
	onB        = "topic=projects/p/topics/b" + viewer
)

func expectFix(t *testing.T, s scenario, want ...string) {
	t.Helper()
	if len(ofRule(s.check(t, s.source()), "grant-lost")) == 0 {
		t.Fatal("nothing is lost")
	}
	got := s.fixed(t)
	for _, part := range want {
		if part == "" && got != "" || part != "" && strings.Count(got, part) != 1 {
			t.Errorf("want %q once in\n%s", part, got)
		}
	}
}

func TestTheTriggerJoinsWhatIsThere(t *testing.T) {
	const trigger = "replace_triggered_by = [google_pubsub_topic.t.id]"
	for body, want := range map[string]string{
		"depends_on = [google_pubsub_topic.t] # Keep.": "# Keep.\n\n  lifecycle {\n    " + trigger + "\n  }\n}",
		"lifecycle {}": "  lifecycle {\n    " + trigger + "\n  }\n",
		"lifecycle { ignore_changes = [project] }":                          "    ignore_changes       = [project]\n    " + trigger,
		"lifecycle {; create_before_destroy = false; }":                     "false\n    replace_triggered_by  = [",
		"lifecycle {; replace_triggered_by = []; }":                         trigger,
		"lifecycle { replace_triggered_by = [google_pubsub_topic.t.name] }": "t.name, google_pubsub_topic.t.id]",
		"lifecycle {; replace_triggered_by = [ # Why.; a.b # Last.; ]; }":   "# Why.\n      google_pubsub_topic.t.id,\n      a.b # Last.\n",
		"lifecycle { create_before_destroy = true }":                        "",
		"lifecycle { prevent_destroy = true }":                              "",
	} {
		t.Run(body, func(t *testing.T) {
			expectFix(t, scenario{
				main:    resource(topic, "") + resource(topicGrant, `topic = "a"; `+body),
				changes: []*plan.Change{replace(topic, topicA), keep(topicGrant, onA)},
			}, want)
		})
	}
}

func TestNoFixWhereItWouldDoHarm(t *testing.T) {
	changes := []*plan.Change{replace(topic, topicA), keep(topicGrant, onA)}
	plain := resource(topic, "") + resource(topicGrant, `topic = "a"`)
	for name, s := range map[string]scenario{
		"a cycle":                 {main: "locals { wait = " + topicGrant + ".etag }\n" + resource(topic, "labels = local.wait") + resource(topicGrant, `topic = "a"`)},
		"inherited create first":  {main: plain + resource("a.b", "depends_on = ["+topicGrant+"]; lifecycle { create_before_destroy = true }")},
		"an override file":        {main: plain, files: map[string]string{"override.tf": resource(topicGrant, `role = "r"`)}},
		"JSON":                    {main: resource(topic, ""), files: map[string]string{"g.tf.json": `{"resource":{"google_pubsub_topic_iam_member":{"g":{"topic":"a"}}}}`}},
		"a create, not a replace": {main: plain, changes: []*plan.Change{destroy("google_pubsub_topic.old", topicA), create(topic, topicA), changes[1]}},
	} {
		if s.changes == nil {
			s.changes = changes
		}
		t.Run(name, func(t *testing.T) { expectFix(t, s, "") })
	}
}

func TestOnlyTheLostInstanceIsReplaced(t *testing.T) {
	topics := resource(topic, `for_each = toset(["a", "b"]); name = each.key`)
	objects := []*plan.Change{replace(topic+`["a"]`, topicA), keep(topic+`["b"]`, topicB)}
	for name, c := range map[string]struct {
		body    string
		grants  map[string]string
		version string
		want    string
	}{
		"the same keys": {"for_each = " + topic + "; topic = each.value.name", map[string]string{`["a"]`: onA, `["b"]`: onB}, "", "[" + topic + "[each.key].id]"},
		"one instance":  {"topic = " + topic + `["a"].name`, map[string]string{"": onA}, "", "[" + topic + `["a"].id]`},
		"other keys": {
			`for_each = { x = "a", y = "b" }; topic = ` + topic + "[each.value].name", map[string]string{`["x"]`: onA, `["y"]`: onB}, "",
			"= basename(" + topic + "[each.value].id)",
		},
		"crossed keys": {
			`for_each = { a = "b", b = "a" }; topic = ` + topic + "[each.value].name", map[string]string{`["a"]`: onB, `["b"]`: onA}, "",
			"= basename(" + topic + "[each.value].id)",
		},
		"a key that the target lacks": {
			`for_each = toset(["a", "c"]); topic = each.key`, map[string]string{`["a"]`: onA, `["c"]`: "topic=c" + viewer}, "",
			"= try(local.g_topic_from_id[each.key], each.key)",
		},
		"the name is the key": {
			"for_each = toset([for t in " + topic + ` : "${t.name}!"]); topic = trimsuffix(each.key, "!")`, map[string]string{`["a!"]`: onA, `["b!"]`: onB}, "1.5.7",
			`= contains(keys(local.g_topic_from_id), trimsuffix(each.key, "!")) ?`,
		},
		"before triggers": {"topic = " + topic + `["a"].name`, map[string]string{"": onA}, "1.1.9", "= basename(" + topic + `["a"].id)`},
	} {
		s := scenario{main: topics + resource(topicGrant, c.body), changes: slices.Clone(objects), version: c.version}
		for key, grant := range c.grants {
			s.changes = append(s.changes, keep(topicGrant+key, grant))
		}
		t.Run(name, func(t *testing.T) { expectFix(t, s, c.want) })
	}
}

func TestTwoCausesMakeOneLifecycleBlock(t *testing.T) {
	expectFix(t, scenario{
		main:    resource(topic, "") + resource("google_service_account.app", "") + resource(topicGrant, `topic = "a"`),
		changes: []*plan.Change{replace(topic, topicA), replace("google_service_account.app", account), keep(topicGrant, onA+" member="+app)},
	}, "lifecycle", "[google_pubsub_topic.t.id, google_service_account.app.id]")
}

func TestFixesAcrossModules(t *testing.T) {
	files := map[string]string{
		"topic/main.tf": resource(topic, "") + `output "name" { value = ` + topic + ".name }",
		"grant/main.tf": `variable "topic" {}` + "\n" + resource(topicGrant, "topic = var.topic"),
	}
	call := func(name, body string) string {
		return "module \"" + name + "\" {\nsource = \"./" + name + "\"\n" + strings.ReplaceAll(body, "; ", "\n") + "\n}\n"
	}
	for name, c := range map[string]struct {
		main, object, grant string
		want                []string
	}{
		"down": {resource(topic, "") + call("grant", "topic = "+topic+".name"), topic, "module.grant.", []string{"= basename(" + topic + ".id)"}},
		"up": {
			call("topic", "") + resource(topicGrant, "topic = module.topic.name"), "module.topic." + topic, "",
			[]string{"= module.topic.name_from_id", `output "name" { value = ` + topic + ".name }", "= basename(" + topic + ".id)"},
		},
		"the name keys the call": {
			call("topic", "count = 1") + call("grant", "for_each = toset(module.topic[*].name); topic = each.key"), "module.topic[0]." + topic, `module.grant["a"].`,
			[]string{"topic_from_id = merge([for m in module.topic : m.topic_from_id]...)", "default     = {}", "try(var.topic_from_id[var.topic], var.topic)"},
		},
		"the name feeds another resource": {
			resource(topic, "") + "locals { name = " + topic + ".name }\n" + resource("a.b", "name = local.name") + call("grant", "topic = local.name"), topic, "module.grant.",
			[]string{"{ name = " + topic + ".name }", "try(var.topic_from_id[var.topic], var.topic)"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			expectFix(t, scenario{main: c.main, files: files, changes: []*plan.Change{replace(c.object, topicA), keep(c.grant+topicGrant, onA)}}, c.want...)
		})
	}
}

func TestAModulesOtherCallersMayLackTheInstance(t *testing.T) {
	expectFix(t, scenario{
		main: "module \"m\" {\nsource = \"./m\"\n}",
		files: map[string]string{"m/main.tf": `variable "own" { default = true }` + "\n" + resource(topic, "count = var.own ? 1 : 0") +
			resource(topicGrant, "topic = var.own ? "+topic+`[0].name : "shared"`)},
		changes: []*plan.Change{replace("module.m."+topic+"[0]", topicA), keep("module.m."+topicGrant, onA)},
	}, "var.own ? basename("+topic+`[0].id) : "shared"`)
}

func TestATrustPolicyGetsTheUniqueIDAndIsNotReplaced(t *testing.T) {
	for statement, want := range map[string]string{
		`{ Effect = "Allow", Principal = { AWS = local.arn } }`:  `{ Sid = "Trusts${aws_iam_role.ci.unique_id}", Effect`,
		`{; Sid = "Build"; Principal = { AWS = local.arn }; }`:   `"Build${aws_iam_role.ci.unique_id}"`,
		`{; Sid = local.arn; Principal = { AWS = local.arn }; }`: "",
	} {
		expectFix(t, scenario{
			main: `locals { arn = "` + ciARN + "\" }\n" + resource("aws_iam_role.ci", "") +
				resource("aws_iam_role.deploy", "assume_role_policy = jsonencode({ Statement = ["+statement+"] })"),
			changes: []*plan.Change{replace("aws_iam_role.ci", ciRole, "unique_id=?"), keep("aws_iam_role.deploy", "name=deploy assume_role_policy="+policyFor(ciARN))},
		}, want)
	}
}

func TestARegistryModuleGetsQuotedFlags(t *testing.T) {
	s := scenario{
		main:    "module \"m\" {\nsource = \"example/topic/google\"\nversion = \"2.0.0\"\n}",
		changes: []*plan.Change{replace("module.m."+topic, topicA), keep("module.m."+topicGrant+`["o'neill $HOME"]`, onA)},
	}
	f := only(t, s.check(t, s.source()), "grant-lost")
	if want := `-replace='module.m.` + topicGrant + `["o'\''neill $HOME"]'`; f.Line != 3 || f.Fix != nil || !slices.Equal(f.Flags, []string{want}) {
		t.Errorf("got line %d, the fix %v and %q", f.Line, f.Fix, f.Flags)
	}
}

func TestAnIDThatIsOnlyTheNameIsCarried(t *testing.T) {
	const attachment = "aws_iam_role_policy_attachment.a"
	expectFix(t, scenario{
		main:  resource("aws_iam_role.ci", "") + "module \"m\" {\nsource = \"./m\"\nrole = aws_iam_role.ci.name\n}",
		files: map[string]string{"m/main.tf": `variable "role" {}` + "\n" + resource(attachment, "role = var.role")},
		changes: []*plan.Change{
			replace("aws_iam_role.ci", "name=ci id=ci path=/", "path=/services/"), keep("module.m."+attachment, "role=ci policy_arn=p"),
		},
	}, "= aws_iam_role.ci.id")
}
