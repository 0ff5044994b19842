package fakegithub

import (
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Request is an API request as [Options.Inspect] sees it.
type Request struct {
	Op     string // as in [Call]
	Method string
	Path   string // escaped, and relative to the REST base
	Query  url.Values
	Header http.Header
	Body   []byte
}

// Call records one request.
type Call struct {
	// Op is the operation id in GitHub's OpenAPI description, such as "checks/create"; or "graphql/" and the
	// first field; or "blob/artifact" or "blob/tarball" for a download from the blob host.
	Op     string
	Path   string
	Status int // 0 if no answer was sent
}

// Calls returns the requests so far, oldest first.
func (s *Server) Calls() []Call {
	defer s.lock()()
	return slices.Clone(s.calls)
}

// Count returns the number of calls of one operation, or with "" of all but the blob host's.
func (s *Server) Count(op string) int {
	mustBeOperation(op)
	count := 0
	for _, call := range s.Calls() {
		if call.Op == op || op == "" && !strings.HasPrefix(call.Op, "blob/") {
			count++
		}
	}
	return count
}

// call is a request being answered, with the server's lock held.
type call struct {
	*Server
	req   *http.Request
	body  []byte
	token *token
	repo  *Repo // set if the path names one
	pull  *Pull // likewise
}

func (s *Server) handler(r route) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, err := io.ReadAll(req.Body)
		if err != nil {
			return // the client went away
		}
		op := r.op
		if op == opGraphQL {
			op = graphQLOperation(body)
		}
		s.inspect(op, req, body)
		s.answer(w, req, op, func() reply {
			defer s.lock()()
			return (&call{Server: s, req: req, body: body}).dispatch(r)
		})
	})
}

func (s *Server) inspect(op string, req *http.Request, body []byte) {
	if s.opts.Inspect == nil || op == "unknown" || strings.HasPrefix(op, "blob/") {
		return
	}
	path := strings.TrimPrefix(req.URL.EscapedPath(), s.restPrefix())
	if err := s.opts.Inspect(Request{op, req.Method, path, req.URL.Query(), req.Header, body}); err != nil {
		defer s.lock()()
		s.violate("%s: %v", op, err)
	}
}

// dispatch authenticates the caller, finds what the path names, and runs the operation.
func (c *call) dispatch(r route) reply {
	_, credential, _ := strings.Cut(c.req.Header.Get("Authorization"), " ")
	switch r.access {
	case asAnyone:
		return r.handle(c)
	case asApp:
		if !c.validJWT(credential) {
			return refuse(http.StatusUnauthorized, "A JSON web token could not be decoded")
		}
		return r.handle(c)
	}
	if c.token = c.tokens[credential]; c.token == nil || time.Now().After(c.token.expires) {
		return refuse(http.StatusUnauthorized, "Bad credentials")
	}
	if refusal, limited := c.limited(r); limited {
		return refusal
	}
	if owner := c.req.PathValue("owner"); owner != "" {
		if c.repo = c.visibleRepo(owner + "/" + c.req.PathValue("repo")); c.repo == nil {
			return notFound()
		}
	}
	if !c.may(r.access) {
		return refuse(http.StatusForbidden, notAccessible)
	}
	if c.req.PathValue("pull") != "" {
		if c.pull = c.repo.findPull(int(c.number("pull"))); c.pull == nil {
			return notFound()
		}
	}
	return c.conditional(r.handle(c))
}

// number returns a numeric part of the path, or 0.
func (c *call) number(name string) int64 {
	n, _ := strconv.ParseInt(c.req.PathValue(name), 10, 64)
	return n
}

func (c *call) query(name string) string { return c.req.URL.Query().Get(name) }

// excludes reports whether a filter is in the query and matches none of the values.
func (c *call) excludes(filter string, values ...string) bool {
	want := c.query(filter)
	return want != "" && !slices.Contains(values, want)
}

func (c *call) accepts(mediaType string) bool {
	return strings.Contains(c.req.Header.Get("Accept"), mediaType)
}
