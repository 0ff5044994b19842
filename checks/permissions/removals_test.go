package permissions_test

import (
	"strings"
	"testing"

	"steadyplan/checks/plan"
)

const (
	member  = "google_project_iam_member."
	binding = "google_project_iam_binding."
	aViews  = "project=p role=viewer member=group:a"
	abView  = "project=p role=viewer members=['group:a','group:b']"
)

func TestWhatADeleteTakesAlong(t *testing.T) {
	const race, window, revoked = "race error: group:a, viewer, p", "window warning: group:a, viewer, p", "revoked notice: group:a, viewer, p"
	const titled, assignment = aViews + " condition=[{'title':'t'}]", "scope=" + vault + " principal_id=p role_definition_name=Reader"
	const attachment, ibm = "role=ci policy_arn=p", "source_service_name=cos target_service_name=kms roles=['Reader']"
	deposed := destroy(member+"x", aViews)
	deposed.Deposed = "1a2b"
	for name, c := range map[string]struct {
		changes []*plan.Change
		want    []string
	}{
		"renamed":                  {[]*plan.Change{destroy(member+"x", aViews), create(member+"y", aViews)}, []string{race}},
		"a duplicate":              {[]*plan.Change{destroy(member+"x", aViews), keep(member+"y", aViews)}, []string{race}},
		"a member into a binding":  {[]*plan.Change{destroy(member+"x", aViews), create(binding+"y", abView)}, []string{race}},
		"a binding beside members": {[]*plan.Change{destroy(binding+"x", "project=p role=viewer members=[]"), keep(member+"y", aViews)}, []string{race}},
		"a binding into a member": {
			[]*plan.Change{destroy(binding+"x", abView), create(member+"y", aViews)}, []string{race, "revoked notice: group:b, viewer, p"},
		},
		"create first":           {[]*plan.Change{change(member+"x", aViews, "", "create", "delete")}, []string{race}},
		"create first, unknown":  {[]*plan.Change{change(member+"x", aViews, "member=?", "create", "delete")}, []string{"race warning: group:a, viewer, p"}},
		"create first, reworded": {[]*plan.Change{change(member+"x", titled, "condition=[{'title':'u'}]", "create", "delete")}, nil},
		"create first, with its target": {
			[]*plan.Change{change("google_project.p", "project_id=p", "", "create", "delete"), change(member+"x", aViews, "", "create", "delete")}, []string{race},
		},
		"a deposed twin":          {[]*plan.Change{deposed, keep(member+"x", aViews)}, []string{race}},
		"forgotten":               {[]*plan.Change{change(member+"x", aViews, "", "forget"), create(member+"y", aViews)}, nil},
		"replaced":                {[]*plan.Change{replace(member+"x", aViews)}, []string{window}},
		"gains a condition":       {[]*plan.Change{destroy(member+"x", aViews), create(member+"y", titled)}, []string{window}},
		"still held without one":  {[]*plan.Change{destroy(member+"x", titled), keep(member+"y", aViews)}, nil},
		"another project":         {[]*plan.Change{destroy(member+"x", aViews), keep(member+"y", aViews+" project=q")}, []string{revoked}},
		"another role":            {[]*plan.Change{replace(member+"x", aViews, "role=editor")}, []string{revoked}},
		"perhaps granted again":   {[]*plan.Change{destroy(member+"x", aViews), create(member+"y", aViews+" member=?")}, nil},
		"dropped from a binding":  {[]*plan.Change{update(binding+"x", abView, "members=['group:b']")}, []string{revoked}},
		"goes with its target":    {[]*plan.Change{destroy("google_project.p", "project_id=p"), destroy(member+"x", aViews)}, nil},
		"follows its target":      {[]*plan.Change{replace("google_project.p", "project_id=p"), replace(member+"x", aViews)}, nil},
		"Azure refuses the twin":  {[]*plan.Change{destroy("azurerm_role_assignment.x", assignment), create("azurerm_role_assignment.y", assignment)}, []string{"window warning: p, Reader, kv"}},
		"IBM may create first":    {[]*plan.Change{change("ibm_iam_authorization_policy.x", ibm, "", "create", "delete")}, nil},
		"an exclusive list goes":  {[]*plan.Change{destroy("aws_iam_role_policy_attachments_exclusive.x", "role_name=ci policy_arns=['p']"), create("aws_iam_role_policy_attachment.y", attachment)}, nil},
		"only listed roles go":    {[]*plan.Change{destroy("aws_iam_policy_attachment.x", "roles=[] policy_arn=p"), keep("aws_iam_role_policy_attachment.y", attachment)}, nil},
		"an attachment twice":     {[]*plan.Change{destroy("aws_iam_role_policy_attachment.x", attachment), keep("aws_iam_role_policy_attachment.y", attachment)}, []string{"race error: role/ci, p, the AWS account"}},
		"a bucket's other policy": {[]*plan.Change{destroy("aws_s3_bucket_policy.x", "bucket=b policy="+policyFor("a")), create("aws_s3_bucket_policy.y", "bucket=b policy="+policyFor("a"))}, []string{"race error: a, get, b"}},
	} {
		t.Run(name, func(t *testing.T) { scenario{changes: c.changes}.expect(t, c.want...) })
	}
}

func TestCreateFirstRacesOnlyIfTheUnknownComesBack(t *testing.T) {
	const old = "arn:aws:iam::aws:policy/Read"
	for arn, want := range map[string]string{
		`"arn:${data.aws_partition.x.partition}:iam::aws:policy/Read"`:  "race error: role/ci, " + old + ", the AWS account",
		`"arn:${data.aws_partition.x.partition}:iam::aws:policy/Write"`: "",
		"aws_iam_policy.new.arn": "",
	} {
		read := change("data.aws_partition.x", "partition=?", "", "read")
		read.Before = plan.Value{}
		scenario{
			main: `data "aws_partition" "x" {}` + "\n" + resource("aws_iam_policy.new", "") + resource("aws_iam_role_policy_attachment.x", `role = "ci"; policy_arn = `+arn),
			changes: []*plan.Change{
				read, create("aws_iam_policy.new", "name=new arn=?"),
				change("aws_iam_role_policy_attachment.x", "role=ci policy_arn="+old, "policy_arn=?", "create", "delete"),
			},
		}.expect(t, want)
	}
}

func TestForgettingNeverKeepsAccessThatIsToGo(t *testing.T) {
	s := scenario{main: resource(member+"y", ""), changes: []*plan.Change{destroy(binding+"x", abView+" members=['group:a']"), create(member+"y", aViews)}}
	if got := s.fixed(t); !strings.Contains(got, "removed {\n  from = google_project_iam_binding.x\n\n  lifecycle {\n    destroy = false") {
		t.Errorf("got\n%s", got)
	}
	old, partial := s, s
	old.version = "1.6.6"
	partial.changes = []*plan.Change{destroy(binding+"x", abView), create(member+"y", aViews)}
	if got := old.fixed(t) + partial.fixed(t); got != "" {
		t.Errorf("got\n%s", got)
	}
}
