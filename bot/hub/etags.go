package hub

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"regexp"

	"github.com/gohugoio/httpcache"

	"steadyplan/bot/recent"
)

const answerCacheBytes = 32 << 20

var (
	// A tree that is asked for by a hash never changes.
	treePath = regexp.MustCompile(`/git/trees/[0-9a-f]{40,64}$`)
	// Files have a cache of their own.
	blobPath = regexp.MustCompile(`/git/blobs/[0-9a-f]{40,64}$`)
)

// withETags makes an installation's reads conditional. An answer of 304 does not count against its hourly limit.
func withETags(next http.RoundTripper, answers *recent.Cache[[]byte], installation int64) http.RoundTripper {
	cache := &httpcache.Transport{
		Transport: neverFresh{next}, Cache: answerCache{answers}, MarkCachedResponses: true,
		CacheKey: func(request *http.Request) string {
			if request.Method != http.MethodGet || blobPath.MatchString(request.URL.Path) {
				return ""
			}
			return fmt.Sprint(installation, " ", request.URL)
		},
		ShouldCache: func(request *http.Request, response *http.Response, _ string) bool {
			return response.StatusCode == http.StatusOK && (response.Header.Get("ETag") != "" || treePath.MatchString(request.URL.Path))
		},
		AlwaysUseCachedResponse: func(request *http.Request, _ string) bool { return treePath.MatchString(request.URL.Path) },
	}
	return readToEnd{cache}
}

// neverFresh has the cache ask every time. GitHub allows it a minute without, in which a review would miss its own writes.
type neverFresh struct{ next http.RoundTripper }

func (t neverFresh) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err == nil {
		response.Header.Set("Cache-Control", "no-cache")
		// Whole seconds are too coarse to tell a change by.
		response.Header.Del("Last-Modified")
	}
	return response, err
}

// readToEnd has the cache keep an answer, which it does at the body's end. A JSON decoder stops short of that.
type readToEnd struct{ next http.RoundTripper }

func (t readToEnd) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if _, err := buffer(response); err != nil {
		return nil, err
	}
	return response, nil
}

// buffer reads an answer's body, and leaves it there to be read again.
func buffer(response *http.Response) ([]byte, error) {
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, mostAnswerBytes))
	_ = response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	return body, err
}

type answerCache struct{ *recent.Cache[[]byte] }

func (c answerCache) Set(key string, answer []byte) { c.Put(key, answer, len(key)+len(answer)) }
