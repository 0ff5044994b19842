package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

// stallTimeout ends a download that has stopped moving. A large one may take as long as it needs.
const stallTimeout = 30 * time.Second

var errStalled = errors.New("the download stalled")

// download opens what an endpoint redirects to. The download's host gets no token.
func (r *Repo) download(ctx context.Context, path string) (io.ReadCloser, error) {
	response, err := r.send(ctx, http.MethodGet, path, nil, nil)
	if err == nil {
		return nil, fmt.Errorf("GET %s: GitHub did not redirect to a download", path)
	}
	if Status(err)/100 != 3 {
		return nil, err
	}
	link, err := r.app.base.Parse(response.Header.Get("Location"))
	if err != nil {
		return nil, fmt.Errorf("GET %s: GitHub redirected to no valid address", path)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	body := &watchedBody{cancel: cancel, watchdog: time.AfterFunc(stallTimeout, func() { cancel(errStalled) })}
	if body.ReadCloser, err = r.app.fetch(ctx, link.String()); err != nil {
		body.stop()
		return nil, fmt.Errorf("download %s: %w", path, withoutURL(err))
	}
	return body, nil
}

func (a *App) fetch(ctx context.Context, link string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return nil, err
	}
	// Asking for gzip would have the transport unpack a tarball that some hosts label as encoded.
	request.Header.Set("Accept-Encoding", "identity")
	response, err := (&http.Client{Transport: a.options.Transport}).Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		// No StatusError: a link that has run out is worth another try.
		return nil, fmt.Errorf("the download host answered %d", response.StatusCode)
	}
	return response.Body, nil
}

type watchedBody struct {
	io.ReadCloser
	cancel   context.CancelCauseFunc
	watchdog *time.Timer
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.watchdog.Reset(stallTimeout)
	return b.ReadCloser.Read(p)
}

func (b *watchedBody) Close() error {
	defer b.stop()
	return b.ReadCloser.Close()
}

func (b *watchedBody) stop() {
	b.watchdog.Stop()
	b.cancel(nil)
}
