package fakegithub

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"
)

type object = map[string]any

// reply is an answer that shares nothing mutable with the server, so it is written without the lock.
type reply struct {
	status int
	header http.Header
	body   any // a stream, or a value to send as JSON
}

// stream writes a body that is not JSON.
type stream func(http.ResponseWriter)

const notAccessible = "Resource not accessible by integration"

func ok(body any) reply      { return reply{status: http.StatusOK, body: body} }
func created(body any) reply { return reply{status: http.StatusCreated, body: body} }
func noContent() reply       { return reply{status: http.StatusNoContent} }
func notFound() reply        { return refuse(http.StatusNotFound, "Not Found") }
func badJSON() reply         { return refuse(http.StatusBadRequest, "Problems parsing JSON") }

func raw(content string) reply {
	return ok(stream(func(w http.ResponseWriter) { fmt.Fprint(w, content) }))
}

func refuse(status int, message string) reply {
	return reply{status: status, body: object{"message": message, "status": strconv.Itoa(status)}}
}

// invalid is the usual 422, whose errors are objects.
func invalid(resource, message string) reply {
	return reply{status: http.StatusUnprocessableEntity, body: object{
		"message": "Validation Failed",
		"errors":  []object{{"resource": resource, "code": "custom", "message": message}},
	}}
}

func (r reply) write(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.header)
	switch body := r.body.(type) {
	case nil:
		w.WriteHeader(r.status)
	case stream:
		w.Header().Set("Content-Type", "application/octet-stream")
		body(w)
	default:
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		w.WriteHeader(r.status)
		_ = json.NewEncoder(w).Encode(body) // it fails only when the client has gone
	}
}

func (c *call) pageSize() int {
	size, _ := strconv.Atoi(c.query("per_page"))
	return min(cmp.Or(max(size, 0), 30), 100)
}

// link returns one entry of a Link header: the request again, with one parameter changed.
func (c *call) link(rel, name string, value any) string {
	query := c.req.URL.Query()
	query.Set(name, fmt.Sprint(value))
	return fmt.Sprintf("<%s%s?%s>; rel=%q", c.WebURL, c.req.URL.EscapedPath(), query.Encode(), rel)
}

// page answers with the requested page of a list.
func page[T any](c *call, items []T, render func(T) object) reply {
	size := c.pageSize()
	number, _ := strconv.Atoi(c.query("page"))
	last := max(1, (len(items)+size-1)/size)
	number = min(max(number, 1), last+1)

	body := []object{}
	for _, item := range items[min((number-1)*size, len(items)):min(number*size, len(items))] {
		body = append(body, render(item))
	}
	var links []string
	if number > 1 {
		links = append(links, c.link("prev", "page", number-1), c.link("first", "page", 1))
	}
	if number < last {
		links = append(links, c.link("next", "page", number+1), c.link("last", "page", last))
	}
	answer := ok(body)
	if links != nil {
		answer.header = http.Header{"Link": {strings.Join(links, ", ")}}
	}
	return answer
}

// countedPage is page for the lists that come wrapped in an object with their total.
func countedPage[T any](c *call, key string, items []T, render func(T) object) reply {
	answer := page(c, items, render)
	answer.body = object{"total_count": len(items), key: answer.body}
	return answer
}

func stamp(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UTC().Format(time.RFC3339)
}

func orNull[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

func nodeID(kind string, id int64) string { return kind + "_" + strconv.FormatInt(id, 36) }

// find returns the first item that matches, or nil.
func find[T any](items []*T, matches func(*T) bool) *T {
	for _, item := range items {
		if matches(item) {
			return item
		}
	}
	return nil
}
