package webhook

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"
)

// Anyone can send a body, and its signature cannot be checked before its end. These bound what that costs.
const (
	// longestStall is half of the time for which GitHub.com waits for an answer.
	longestStall = 5 * time.Second
	// longestBody is the time for which GitHub Enterprise Server waits.
	longestBody = 30 * time.Second
	// Bodies over smallBody take turns. Others never wait, so no crowd of large ones keeps them out.
	smallBody   = 512 << 10
	largeAtOnce = 2
)

func (r *Receiver) read(w http.ResponseWriter, request *http.Request) Answer {
	if request.ContentLength > MaxBody {
		return tooLarge
	}
	// A whole delivery is worth storing even when GitHub has stopped waiting for the answer.
	ctx := context.WithoutCancel(request.Context())
	in := steadyReader{http.MaxBytesReader(w, request.Body, MaxBody), http.NewResponseController(w), time.Now().Add(longestBody)}
	body, err := io.ReadAll(io.LimitReader(in, smallBody))
	if err == nil && len(body) == smallBody {
		turn, cancel := context.WithDeadline(ctx, in.end)
		defer cancel()
		if r.large.Acquire(turn, 1) != nil {
			return cutShort
		}
		defer r.large.Release(1)
		var rest []byte
		rest, err = io.ReadAll(in)
		body = append(body, rest...)
	}
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return tooLarge
	} else if err != nil {
		return cutShort
	}
	return r.Receive(ctx, request.Header, body)
}

// steadyReader fails when a body stalls, or is still coming at the end.
type steadyReader struct {
	body       io.Reader
	connection *http.ResponseController
	end        time.Time
}

func (r steadyReader) Read(p []byte) (int, error) {
	// Where this is not supported, the server's own limit applies.
	_ = r.connection.SetReadDeadline(time.Now().Add(min(longestStall, time.Until(r.end))))
	return r.body.Read(p)
}
