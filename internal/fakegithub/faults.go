package fakegithub

import (
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Fault makes some calls go wrong.
type Fault struct {
	Op    string // as in [Call]; "" for any
	Skip  int    // matching calls to let through first
	Times int    // calls to fail: 0 means one, and Always all

	Status int         // the answer; 0 drops the connection without one
	Header http.Header // sent with it
	Hang   bool        // instead, say nothing until the client gives up
	Landed bool        // do the work first, so that only the answer is lost
	Late   bool        // or do it only at [Server.LandLateCalls]

	meanwhile func(*http.Request) // runs instead of a failure
}

// Always is the [Fault.Times] of a fault that lasts until [Server.ClearFaults].
const Always = -1

// SecondaryLimit is a refusal, with status 403 or 429, that says how long to wait.
func SecondaryLimit(op string, status int, wait time.Duration) Fault {
	return Fault{Op: op, Status: status, Header: http.Header{"Retry-After": {strconv.Itoa(int(wait.Seconds()))}}}
}

// PrimaryLimit is a refusal, with status 403 or 429, that says when the spent quota is renewed.
func PrimaryLimit(op string, status int, reset time.Time) Fault {
	return Fault{Op: op, Status: status, Header: http.Header{
		"X-Ratelimit-Limit":     {strconv.Itoa(requestsPerHour)},
		"X-Ratelimit-Remaining": {"0"},
		"X-Ratelimit-Reset":     {strconv.FormatInt(reset.Unix(), 10)},
	}}
}

func (f Fault) reply() reply {
	answer := refuse(f.Status, http.StatusText(f.Status))
	switch {
	case f.Header.Get("X-Ratelimit-Remaining") == "0":
		answer = refuse(f.Status, "API rate limit exceeded for this installation.")
	case f.Header.Get("Retry-After") != "":
		answer.body = object{
			"message":           "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.",
			"documentation_url": "https://docs.github.com/rest/overview/rate-limits-for-the-rest-api#about-secondary-rate-limits",
		}
	}
	answer.header = f.Header
	return answer
}

type faults struct {
	planned []*Fault
	random  *rand.Rand
	rate    float64
	late    []func() reply
}

// Inject adds a fault. Of those that match a call, the oldest applies.
func (s *Server) Inject(fault Fault) {
	mustBeOperation(fault.Op)
	if fault.Times == 0 {
		fault.Times = 1
	}
	defer s.lock()()
	s.faults.planned = append(s.faults.planned, &fault)
}

// FailRandomly fails that share of all calls with a 5xx or a dropped connection, half of them after the work landed.
func (s *Server) FailRandomly(seed uint64, rate float64) {
	defer s.lock()()
	s.faults.random, s.faults.rate = rand.New(rand.NewPCG(seed, seed)), rate
}

// ClearFaults ends all injected and random faults.
func (s *Server) ClearFaults() {
	defer s.lock()()
	s.faults = faults{}
}

// LandLateCalls does the work of the calls that a [Fault.Late] has failed.
func (s *Server) LandLateCalls() {
	s.mu.Lock()
	late := s.faults.late
	s.faults.late = nil
	s.mu.Unlock()
	for _, work := range late {
		work()
	}
}

func (f *faults) next(op string) (Fault, bool) {
	for _, fault := range f.planned {
		switch {
		case fault.Times == 0 || fault.Op != "" && fault.Op != op:
		case fault.Skip > 0:
			fault.Skip--
		default:
			fault.Times--
			return *fault, true
		}
	}
	if f.random == nil || f.random.Float64() >= f.rate {
		return Fault{}, false
	}
	statuses := []int{0, http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable}
	return Fault{Status: statuses[f.random.IntN(len(statuses))], Landed: f.random.IntN(2) == 0}, true
}

// Before runs a function just before the next call of an operation is worked on. It may use the server, say to push.
func (s *Server) Before(op string, do func()) {
	s.Inject(Fault{Op: op, meanwhile: func(*http.Request) { do() }})
}

// After runs a function once the next call of an operation has been worked on, before its answer is sent.
func (s *Server) After(op string, do func()) {
	s.Inject(Fault{Op: op, Landed: true, meanwhile: func(*http.Request) { do() }})
}

// Hold is a call kept waiting, so that a scenario can change the world meanwhile.
type Hold struct {
	Arrived <-chan struct{} // closed once the call waits
	Release func()          // lets it go on; may be called twice
}

// Hold keeps the next call of an operation waiting before it is worked on. If its client goes away, it never is.
func (s *Server) Hold(op string) Hold { return s.hold(Fault{Op: op}) }

// HoldAnswer works on the next call of an operation at once and keeps its answer waiting, which may so grow stale.
func (s *Server) HoldAnswer(op string) Hold { return s.hold(Fault{Op: op, Landed: true}) }

func (s *Server) hold(fault Fault) Hold {
	arrived, released := make(chan struct{}), make(chan struct{})
	fault.meanwhile = func(req *http.Request) {
		close(arrived)
		s.await(req, released)
	}
	s.Inject(fault)
	return Hold{Arrived: arrived, Release: sync.OnceFunc(func() { close(released) })}
}

// answer does the work of one call and sends its reply, unless a fault comes between.
func (s *Server) answer(w http.ResponseWriter, req *http.Request, op string, work func() reply) {
	s.mu.Lock()
	index := len(s.calls)
	s.calls = append(s.calls, Call{Op: op, Path: strings.TrimPrefix(req.URL.Path, s.restPrefix())})
	fault, faulty := s.faults.next(op)
	if fault.Late {
		s.faults.late = append(s.faults.late, work)
	}
	s.mu.Unlock()

	var answer reply
	if !faulty || fault.Landed {
		answer = work()
	}
	switch {
	case !faulty:
	case fault.meanwhile != nil:
		fault.meanwhile(req)
		if !fault.Landed {
			answer = work()
		}
	case fault.Hang:
		s.await(req, nil)
	case fault.Status == 0:
		panic(http.ErrAbortHandler)
	default:
		answer = fault.reply()
	}

	s.mu.Lock()
	s.calls[index].Status = answer.status
	s.mu.Unlock()
	answer.write(w)
}

// await returns once released, and abandons the request if the client or the server goes first.
func (s *Server) await(req *http.Request, released <-chan struct{}) {
	select {
	case <-released:
		return
	case <-req.Context().Done():
	case <-s.ctx.Done():
	}
	panic(http.ErrAbortHandler)
}
