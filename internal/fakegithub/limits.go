package fakegithub

import (
	"net/http"
	"time"
)

const (
	requestsPerHour    = 5000
	creationsPerMinute = 80
	creationsPerHour   = 500
)

// usage is what the installation has spent of its rate limits.
type usage struct {
	reset     time.Time
	requests  int
	creations []time.Time
}

// limited counts a call, and returns the refusal if it is one too many.
func (c *call) limited(r route) (reply, bool) {
	if !c.opts.RateLimits {
		return reply{}, false
	}
	now, usage := c.now(), &c.usage
	if !now.Before(usage.reset) {
		usage.reset, usage.requests = now.Add(time.Hour), 0
	}
	if usage.requests++; usage.requests > requestsPerHour {
		return PrimaryLimit("", http.StatusForbidden, usage.reset).reply(), true
	}
	if c.req.Method != http.MethodPost || r.op == opGraphQL {
		return reply{}, false
	}
	if wait := max(usage.wait(now, creationsPerMinute, time.Minute), usage.wait(now, creationsPerHour, time.Hour)); wait > 0 {
		return SecondaryLimit("", http.StatusForbidden, wait).reply(), true
	}
	usage.creations = append(usage.creations, now)
	return reply{}, false
}

// wait returns how long it is until the window holds fewer creations than its limit.
func (u *usage) wait(now time.Time, limit int, window time.Duration) time.Duration {
	if len(u.creations) < limit {
		return 0
	}
	return u.creations[len(u.creations)-limit].Add(window).Sub(now)
}
