// Package fakegithub is a stateful stand-in for GitHub on loopback, for tests and the demo. It is no public API.
//
// The code under test speaks HTTP to it. A scenario plays the people and the workflows through Go methods
// ([Server.NewRepo], [Repo.OpenPull], [Pull.Plan], [Pull.Comment]), each of which queues the events that GitHub would send,
// and reads back what was posted ([Pull.Check], [Pull.Comments], [Pull.ReviewComments]). Nothing is delivered until
// [Server.Flush] or [Server.Deliver], so a scenario can drop, repeat and reorder events.
//
// It refuses what GitHub refuses, and where GitHub's behaviour is unknown it takes the stricter reading.
// Every method is safe for concurrent use. A scenario that makes no sense, such as a push to a missing branch, panics.
package fakegithub

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"
)

// Options configures a [Server]. The zero value is github.com, with the App installed as its manifest asks.
type Options struct {
	// Enterprise serves REST under /api/v3 and GraphQL at /api/graphql, as GitHub Enterprise Server does.
	Enterprise bool
	// Now dates runs, comments and checks. Tokens always follow the real clock, as their clients do.
	Now func() time.Time
	// TreeLimit is the number of entries past which a recursive tree is truncated; 100,000 by default.
	TreeLimit int
	// RateLimits enforces 5,000 requests an hour, and 80 that create content a minute and 500 an hour.
	RateLimits bool
	// Inspect sees each API request first. An error that it returns becomes a violation.
	Inspect func(Request) error
}

// Server is one GitHub, with one App installed on every repository.
type Server struct {
	WebURL     string // the pages that a browser visits
	APIURL     string // the REST base, without a trailing slash
	GraphQLURL string

	opts      Options
	blobURL   string
	listeners []*http.Server
	ctx       context.Context // ends at Close
	stop      context.CancelFunc
	client    *http.Client

	mu         sync.Mutex // guards all below, and everything that a repository holds
	lastID     int64
	app        App
	tokens     map[string]*token
	repos      map[string]*Repo
	users      map[string]int64
	links      map[string]link
	outbox     []Event
	deliveries []Delivery
	manifests  map[string]registration
	faults     faults
	usage      usage
	calls      []Call
	violations []string
}

// Start serves a new, empty GitHub on loopback.
func Start(opts Options) (*Server, error) {
	if opts.Now == nil {
		opts.Now = time.Now
	}
	if opts.TreeLimit == 0 {
		opts.TreeLimit = 100_000
	}
	app, err := defaultApp()
	if err != nil {
		return nil, err
	}
	s := &Server{
		opts:      opts,
		app:       app,
		lastID:    5_000_000_000, // real ids outgrew 32 bits long ago
		client:    &http.Client{Timeout: deliveryDeadline, Transport: &http.Transport{MaxIdleConnsPerHost: 64}},
		tokens:    map[string]*token{},
		repos:     map[string]*Repo{},
		users:     map[string]int64{},
		links:     map[string]link{},
		manifests: map[string]registration{},
	}
	s.ctx, s.stop = context.WithCancel(context.Background())
	if s.blobURL, err = s.listen(s.blobHost()); err == nil {
		s.WebURL, err = s.listen(s.apiHost())
	}
	if err != nil {
		s.Close()
		return nil, fmt.Errorf("start the fake GitHub: %w", err)
	}
	s.APIURL, s.GraphQLURL = s.WebURL+s.restPrefix(), s.WebURL+s.graphQLPath()
	return s, nil
}

func (s *Server) listen(handler http.Handler) (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	server := &http.Server{Handler: handler}
	s.listeners = append(s.listeners, server)
	go func() { _ = server.Serve(listener) }()
	return "http://" + listener.Addr().String(), nil
}

// Close stops the server and drops the requests that it holds.
func (s *Server) Close() {
	s.stop()
	for _, server := range s.listeners {
		server.Close()
	}
	s.client.CloseIdleConnections()
}

// Violations lists what a correct client never does, whether or not GitHub would say so: a call to an unknown
// operation, a token sent to the blob host, a reopened check run, an error from [Options.Inspect].
func (s *Server) Violations() []string {
	defer s.lock()()
	return slices.Clone(s.violations)
}

func (s *Server) violate(format string, args ...any) {
	s.violations = append(s.violations, fmt.Sprintf(format, args...))
}

// lock takes the lock and returns its release.
func (s *Server) lock() func() {
	s.mu.Lock()
	return s.mu.Unlock
}

func (s *Server) nextID() int64 {
	s.lastID++
	return s.lastID
}

// now is as coarse as GitHub's timestamps, so that no client can order things by time alone.
func (s *Server) now() time.Time { return s.opts.Now().UTC().Truncate(time.Second) }

func (s *Server) restPrefix() string {
	if s.opts.Enterprise {
		return "/api/v3"
	}
	return ""
}

func (s *Server) graphQLPath() string {
	if s.opts.Enterprise {
		return "/api/graphql"
	}
	return "/graphql"
}
