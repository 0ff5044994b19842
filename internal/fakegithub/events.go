package fakegithub

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"
)

const deliveryDeadline = 10 * time.Second

// Event is a webhook event, ready to send.
type Event struct {
	Name      string // X-GitHub-Event
	GUID      string // X-GitHub-Delivery
	Signature string // X-Hub-Signature-256
	Body      []byte
	Action    string // as in Body
	Sender    string // likewise

	repoID int64
}

// Delivery is one attempt to send an event.
type Delivery struct {
	ID         int64
	Event      Event
	Status     int // 0 if nothing answered
	Redelivery bool

	at time.Time
}

// Failed reports whether the receiver gave no 2xx in time.
func (d Delivery) Failed() bool { return d.Status/100 != 2 }

// Header returns the headers that GitHub sends with the event.
func (e Event) Header() http.Header {
	header := http.Header{}
	header.Set("Content-Type", "application/json")
	header.Set("User-Agent", "GitHub-Hookshot/fake")
	header.Set("X-GitHub-Event", e.Name)
	header.Set("X-GitHub-Delivery", e.GUID)
	header.Set("X-Hub-Signature-256", e.Signature)
	return header
}

// Sign returns the X-Hub-Signature-256 of a body.
func Sign(secret string, body []byte) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return fmt.Sprintf("sha256=%x", mac.Sum(nil))
}

// emit queues an event if the App subscribes to it. The App's own writes come back to it as events, too.
func (r *Repo) emit(name, action, sender string, payload object) {
	s := r.s
	if !slices.Contains(s.app.Events, name) {
		return
	}
	payload["action"], payload["sender"], payload["repository"] = action, s.userJSON(sender), r.json()
	payload["installation"] = object{"id": s.app.InstallationID, "node_id": nodeID("I", s.app.InstallationID)}
	body, _ := json.Marshal(payload) // it holds only plain values
	s.outbox = append(s.outbox, Event{
		Name: name, Action: action, Sender: sender, Body: body, repoID: r.ID,
		GUID: uuid.NewString(), Signature: Sign(s.app.WebhookSecret, body),
	})
}

// TakeEvents returns the events that have happened since the last call, oldest first, and leaves sending them to the caller.
func (s *Server) TakeEvents() []Event {
	defer s.lock()()
	events := s.outbox
	s.outbox = nil
	return events
}

// SetWebhookURL says where to deliver events. It must be on loopback.
func (s *Server) SetWebhookURL(url string) {
	defer s.lock()()
	s.app.WebhookURL = url
}

// Flush takes the waiting events and delivers each once, in order. It returns the failures.
func (s *Server) Flush() error {
	var failures []error
	for _, event := range s.TakeEvents() {
		failures = append(failures, s.Deliver(event))
	}
	return errors.Join(failures...)
}

// Deliver sends an event to the webhook URL and records the attempt, so that a failed one can be redelivered.
func (s *Server) Deliver(event Event) error { return s.deliver(event, false) }

// Deliveries returns the attempts so far, oldest first.
func (s *Server) Deliveries() []Delivery {
	defer s.lock()()
	return slices.Clone(s.deliveries)
}

func (s *Server) deliver(event Event, again bool) error {
	status, err := s.post(s.App().WebhookURL, event)
	defer s.lock()()
	delivery := Delivery{ID: s.nextID(), Event: event, Status: status, Redelivery: again, at: s.now()}
	s.deliveries = append(s.deliveries, delivery)
	if err == nil && delivery.Failed() {
		err = fmt.Errorf("answered %d", status)
	}
	if err != nil {
		return fmt.Errorf("deliver %s.%s: %w", event.Name, event.Action, err)
	}
	return nil
}

func (s *Server) post(to string, event Event) (status int, err error) {
	if !onLoopback(to) {
		return 0, fmt.Errorf("the webhook URL %q is not on loopback", to)
	}
	req, err := http.NewRequestWithContext(s.ctx, http.MethodPost, to, bytes.NewReader(event.Body))
	if err != nil {
		return 0, err
	}
	req.Header = event.Header()
	resp, err := s.client.Do(req)
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	_, err = io.Copy(io.Discard, resp.Body)
	return resp.StatusCode, err
}

func onLoopback(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && slices.Contains([]string{"127.0.0.1", "::1", "localhost"}, parsed.Hostname())
}

// kept reports whether a delivery is recent enough to be listed and sent again.
func (s *Server) kept(d Delivery) bool {
	days := 3
	if s.opts.Enterprise {
		days = 7
	}
	return s.now().Before(d.at.AddDate(0, 0, days))
}

func (c *call) listDeliveries() reply {
	cursor, _ := strconv.ParseInt(c.query("cursor"), 10, 64)
	listed := []object{}
	var header http.Header
	for _, d := range slices.Backward(c.deliveries) {
		outcome, status := "success", "OK"
		if d.Failed() {
			outcome, status = "failure", fmt.Sprintf("Invalid HTTP Response: %d", d.Status)
		}
		if cursor != 0 && d.ID > cursor || !c.kept(d) || c.excludes("status", outcome) {
			continue
		}
		if len(listed) == c.pageSize() {
			header = http.Header{"Link": {c.link("next", "cursor", d.ID)}}
			break
		}
		listed = append(listed, object{
			"id": d.ID, "guid": d.Event.GUID, "delivered_at": stamp(d.at), "redelivery": d.Redelivery, "duration": 0.01,
			"status": status, "status_code": d.Status, "event": d.Event.Name, "action": d.Event.Action,
			"installation_id": c.app.InstallationID, "repository_id": d.Event.repoID,
		})
	}
	return reply{status: http.StatusOK, header: header, body: listed}
}

func (c *call) redeliver() reply {
	id := c.number("id")
	i := slices.IndexFunc(c.deliveries, func(d Delivery) bool { return d.ID == id && c.kept(d) })
	if i < 0 {
		return notFound()
	}
	event := c.deliveries[i].Event
	go func() { _ = c.deliver(event, true) }() // the outcome is recorded
	return reply{status: http.StatusAccepted, body: object{}}
}
