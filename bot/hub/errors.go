package hub

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// StatusError is an answer outside 2xx.
type StatusError struct {
	Code    int
	Message string
}

func (e *StatusError) Error() string {
	if e.Message == "" {
		return fmt.Sprintf("GitHub answered %d", e.Code)
	}
	return fmt.Sprintf("GitHub answered %d (%.200s)", e.Code, e.Message)
}

// GraphQLError is the first error of a GraphQL answer.
type GraphQLError struct{ Type, Message string }

func (e *GraphQLError) Error() string { return fmt.Sprintf("GitHub answered: %.200s", e.Message) }

// LimitError is a rate limit. The installation sends nothing more until Wait has passed.
type LimitError struct{ Wait time.Duration }

func (e *LimitError) Error() string { return "GitHub's rate limit is reached" }

// Status returns the HTTP status behind an error, or 0.
func Status(err error) int {
	if refusal, ok := errors.AsType[*StatusError](err); ok {
		return refusal.Code
	}
	return 0
}

// Refused reports whether GitHub understood the request and said no, so that it had no effect and asking again is no use.
func Refused(err error) bool {
	if refusal, ok := errors.AsType[*GraphQLError](err); ok {
		// Time-outs and other faults of GitHub's own come with no type, or with one of these.
		return refusal.Type != "" && refusal.Type != "INTERNAL" && refusal.Type != "SERVICE_UNAVAILABLE"
	}
	status := Status(err)
	return status/100 == 4 && status != http.StatusUnauthorized && status != http.StatusRequestTimeout ||
		status == http.StatusNotImplemented
}

// Forbidden reports whether the App lacks a permission.
func Forbidden(err error) bool {
	if refusal, ok := errors.AsType[*GraphQLError](err); ok {
		return refusal.Type == "FORBIDDEN"
	}
	refusal, ok := errors.AsType[*StatusError](err)
	return ok && refusal.Code == http.StatusForbidden && strings.Contains(refusal.Message, "not accessible")
}

// Limited reports whether the error is a rate limit.
func Limited(err error) bool {
	_, limited := errors.AsType[*LimitError](err)
	return limited
}
