package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestACaseAddsToTheCommonAnswers(t *testing.T) {
	data, err := withCommonAnswers(answers{"google_*": {"project": "other"}, "new_type": {"id": "{name}"}})
	if err != nil {
		t.Fatal(err)
	}
	var all answers
	if err := json.Unmarshal(data, &all); err != nil {
		t.Fatal(err)
	}
	if all["google_*"]["project"] != "other" || all["google_*"]["region"] == "" || all["new_type"]["id"] != "{name}" {
		t.Errorf("got %v and %v", all["google_*"], all["new_type"])
	}
}

func TestIdentityAnswersNothingElse(t *testing.T) {
	for body, want := range map[string]int{"Action=GetCallerIdentity": http.StatusOK, "Action=RunInstances": http.StatusForbidden} {
		response := httptest.NewRecorder()
		identity(response, httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body)))
		if response.Code != want {
			t.Errorf("%s: got %d, want %d", body, response.Code, want)
		}
	}
}
