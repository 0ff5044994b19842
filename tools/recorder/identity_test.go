package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestIdentityAnswersNothingElse(t *testing.T) {
	for body, want := range map[string]int{"Action=GetCallerIdentity": http.StatusOK, "Action=RunInstances": http.StatusForbidden} {
		response := httptest.NewRecorder()
		identity(response, httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body)))
		if response.Code != want {
			t.Errorf("%s: got %d, want %d", body, response.Code, want)
		}
	}
}
