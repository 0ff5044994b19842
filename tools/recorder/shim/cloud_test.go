package shim

import "testing"

func TestACaseAddsToTheCommonAnswers(t *testing.T) {
	cloud, err := NewCloud(Answers{"google_*": {"project": "other"}, "new_type": {"id": "{name}"}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	google, added := cloud.Answers["google_*"], cloud.Answers["new_type"]
	if google["project"] != "other" || google["region"] == "" || added["id"] != "{name}" {
		t.Errorf("got %v and %v", google, added)
	}
}
