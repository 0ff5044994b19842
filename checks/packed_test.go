package checks_test

import (
	"bytes"
	"testing"

	"github.com/google/go-cmp/cmp"

	"steadyplan/checks"
	"steadyplan/checks/plan"
	"steadyplan/checks/plan/pack"
	"steadyplan/checks/source"
)

func TestPackedPlansGiveTheSameFindings(t *testing.T) {
	forEachCase(t, func(t *testing.T, c recorded) {
		if c.NoPlan {
			return
		}
		request := c.request()
		want := checks.Run(request)
		for i, plain := range request.Plans {
			var packed bytes.Buffer
			plain.Written = func() map[string]bool { return source.NewRepo(request.Head).Written(plain) }
			must(0, plan.WritePacked(&packed, pack.Redact(plain).Plan))
			request.Plans[i] = must(plan.Read(&packed, "plan.json"))[0]
		}
		got := checks.Run(request)
		if diff := cmp.Diff(gist(want), gist(got)); diff != "" || got.Plans[0].Counts != want.Plans[0].Counts {
			t.Errorf("plain (-) and packed (+):\n%s", diff)
		}
	})
}
