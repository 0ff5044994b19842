package webhook_test

import (
	"bufio"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"steadyplan/bot/webhook"
)

// pipes is a listener whose connections follow synctest's clock.
type pipes chan net.Conn

func (p pipes) Addr() net.Addr { return &net.TCPAddr{} }
func (p pipes) Close() error   { close(p); return nil }

func (p pipes) Accept() (net.Conn, error) {
	if connection, ok := <-p; ok {
		return connection, nil
	}
	return nil, net.ErrClosed
}

func serve(t *testing.T) pipes {
	receiver, err := webhook.New(secret, &queue{}, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	listener, server := make(pipes), &http.Server{Handler: receiver}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return listener
}

// post sends a signed body in pieces, with a pause after each. The answer's status follows on the channel.
func (p pipes) post(t *testing.T, body string, pieceBytes int, pause time.Duration) chan int {
	client, server := net.Pipe()
	p <- server
	go func() {
		_, _ = fmt.Fprintf(client, "POST / HTTP/1.1\r\nHost: x\r\nX-GitHub-Event: pull_request\r\nX-Hub-Signature-256: %s\r\nContent-Length: %d\r\n\r\n",
			webhook.Signature([]byte(secret), []byte(body)), len(body))
		for piece := range slices.Chunk([]byte(body), pieceBytes) {
			_, _ = client.Write(piece)
			select {
			case <-time.After(pause):
			case <-t.Context().Done():
				return
			}
		}
	}()
	status := make(chan int, 1)
	go func() {
		defer client.Close()
		if response, err := http.ReadResponse(bufio.NewReader(client), nil); err == nil {
			_, _ = io.Copy(io.Discard, response.Body)
			_ = response.Body.Close()
			status <- response.StatusCode
		}
		close(status)
	}()
	synctest.Wait()
	return status
}

func TestSlowBodies(t *testing.T) {
	for name, c := range map[string]struct {
		pieceBytes int
		pause      time.Duration
		status     int
	}{
		"slow but steady": {30, 4 * time.Second, 202},
		"stalled":         {60, 6 * time.Second, 408},
		"endless trickle": {1, time.Second, 408},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				if got := <-serve(t).post(t, opened, c.pieceBytes, c.pause); got != c.status {
					t.Errorf("got %d, want %d", got, c.status)
				}
			})
		})
	}
}

func TestLargeBodiesTakeTurnsAndHoldUpNoSmallOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, large := serve(t), opened+strings.Repeat(" ", 1<<20)
		server.post(t, large, 1<<20, time.Hour)
		server.post(t, large, 1<<20, time.Hour)
		third, small := server.post(t, large, len(large), 0), server.post(t, opened, len(opened), 0)
		if len(third) != 0 || len(small) != 1 {
			t.Errorf("%d answers to the third large body and %d to the small one, want 0 and 1", len(third), len(small))
		}
		if third, small := <-third, <-small; third != 202 || small != 202 {
			t.Errorf("got %d and %d, want 202", third, small)
		}
	})
}
