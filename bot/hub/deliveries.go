package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"
)

const (
	// redeliveryWindow is how long GitHub.com keeps a delivery.
	redeliveryWindow  = 3 * 24 * time.Hour
	mostDeliveryPages = 100
)

// Delivery is one attempt to send a webhook. Attempts at the same event share their GUID.
type Delivery struct {
	ID         int64
	GUID       string
	Event      string
	StatusCode int       `json:"status_code"`
	Delivered  time.Time `json:"delivered_at"`
}

// FailedDeliveries returns one attempt for each recent event that no attempt has delivered, oldest first.
func (a *App) FailedDeliveries(ctx context.Context) ([]Delivery, error) {
	// GitHub can filter for failures, but only the full list shows which of them a later attempt made good.
	attempts, err := a.recentDeliveries(ctx)
	settled := map[string]bool{}
	for _, attempt := range attempts {
		// A payload that we refused as malformed or too large would be refused again.
		if code := attempt.StatusCode; code/100 == 2 || code == http.StatusBadRequest || code == http.StatusRequestEntityTooLarge {
			settled[attempt.GUID] = true
		}
	}
	var failed []Delivery
	for _, attempt := range attempts {
		if !settled[attempt.GUID] {
			settled[attempt.GUID] = true
			failed = append(failed, attempt)
		}
	}
	slices.Reverse(failed)
	return failed, err
}

func (a *App) recentDeliveries(ctx context.Context) ([]Delivery, error) {
	var all []Delivery
	api, query := a.newClient(a.asApp), url.Values{"per_page": {"100"}}
	for range mostDeliveryPages {
		var page []Delivery
		response, err := api.send(ctx, http.MethodGet, "app/hook/deliveries?"+query.Encode(), nil, &page)
		if err != nil {
			return nil, err
		}
		all = append(all, page...)
		tooOld := func(d Delivery) bool {
			return !d.Delivered.IsZero() && a.options.Clock.Now().Sub(d.Delivered) > redeliveryWindow
		}
		if slices.ContainsFunc(page, tooOld) || response.Cursor == "" {
			return slices.DeleteFunc(all, tooOld), nil
		}
		query.Set("cursor", response.Cursor)
	}
	return all, nil
}

// Redeliver asks GitHub to send deliveries again, and returns how many it agreed to.
func (a *App) Redeliver(ctx context.Context, deliveries []Delivery) (int, error) {
	api, agreed := a.newClient(a.asApp), 0
	var failures []error
	for _, delivery := range deliveries {
		err := api.write(repeatable(ctx), http.MethodPost, fmt.Sprintf("app/hook/deliveries/%d/attempts", delivery.ID), nil)
		switch {
		case err == nil:
			agreed++
		case Limited(err) || ctx.Err() != nil:
			return agreed, err
		case !Refused(err):
			failures = append(failures, err)
		}
	}
	return agreed, errors.Join(failures...)
}
