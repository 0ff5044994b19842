package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/gohugoio/httpcache"
	"github.com/google/go-github/v62/github"
)

// client sends requests through go-github, and decodes the answers into our own types, which hold only what we use.
type client struct {
	api       *github.Client
	now       func() time.Time
	dropToken func()
}

func (a *App) newClient(transport http.RoundTripper) client {
	api := github.NewClient(&http.Client{Transport: transport, CheckRedirect: followRenames})
	api.BaseURL, api.UserAgent = a.base, "steadyplan"
	return client{api: api, now: a.options.Clock.Now, dropToken: func() {}}
}

// followRenames keeps the token from download hosts: the transport would add it to a request for any host.
func followRenames(next *http.Request, via []*http.Request) error {
	first, status := via[0], next.Response.StatusCode
	renamed := status == http.StatusMovedPermanently || status == http.StatusTemporaryRedirect
	if renamed && len(via) < 3 && next.Method == first.Method && next.URL.Host == first.URL.Host && next.URL.Scheme == first.URL.Scheme {
		return nil
	}
	return http.ErrUseLastResponse
}

func (c client) send(ctx context.Context, method, path string, body, answer any, options ...github.RequestOption) (*github.Response, error) {
	request, err := c.api.NewRequest(method, path, body, options...)
	if err != nil {
		return nil, err
	}
	response, err := c.api.Do(ctx, request, answer)
	if _, accepted := errors.AsType[*github.AcceptedError](err); err == nil || accepted {
		return response, nil
	}
	err = c.explain(err)
	if Status(err) == http.StatusUnauthorized {
		c.dropToken()
	}
	return response, fmt.Errorf("%s %s: %w", method, request.URL.Path, err)
}

func (c client) get(ctx context.Context, path string, answer any) error {
	_, err := c.send(ctx, http.MethodGet, path, nil, answer)
	return err
}

func (c client) write(ctx context.Context, method, path string, body any) error {
	_, err := c.send(ctx, method, path, body, nil)
	return err
}

// explain turns the libraries' errors into ours.
func (c client) explain(err error) error {
	if refusal, ok := errors.AsType[*github.ErrorResponse](err); ok {
		return &StatusError{Code: refusal.Response.StatusCode, Message: refusal.Message}
	}
	// go-github sends nothing more once an answer has said that no request remains.
	if spent, ok := errors.AsType[*github.RateLimitError](err); ok {
		return &LimitError{Wait: max(time.Second, spent.Rate.Reset.Sub(c.now()))}
	}
	if token, ok := errors.AsType[*ghinstallation.HTTPError](err); ok && token.Response != nil {
		// No StatusError: a 404 here does not say that the thing asked for is missing.
		return fmt.Errorf("GitHub answered %d when asked for the installation's token", token.Response.StatusCode)
	}
	return withoutURL(err)
}

// withoutURL drops the address from a transport's error. That of a download is a credential.
func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}

// list reads every page of an endpoint that answers with an array.
func list[T any](ctx context.Context, c client, path string, query url.Values) ([]T, error) {
	return listIn(ctx, c, path, query, func(page []T) []T { return page })
}

// listIn reads every page of an endpoint that wraps its items.
func listIn[Page, T any](ctx context.Context, c client, path string, query url.Values, items func(Page) []T) ([]T, error) {
	if query == nil {
		query = url.Values{}
	}
	const pageSize = 100
	query.Set("per_page", fmt.Sprint(pageSize))
	var all []T
	for number := 1; ; {
		var page Page
		response, err := c.send(ctx, http.MethodGet, path+"?"+query.Encode(), nil, &page)
		if err != nil {
			return nil, err
		}
		// A full page keeps its ETag when another comes after it, and then its stored links are out of date.
		mayGoOn := len(items(page)) == pageSize && response.Header.Get(httpcache.XFromCache) != ""
		if all = append(all, items(page)...); response.NextPage <= number && !mayGoOn {
			return all, nil
		}
		number = max(number+1, response.NextPage)
		query.Set("page", fmt.Sprint(number))
	}
}

// graphQL runs one operation. GitHub Enterprise Server has the endpoint beside /api/v3, not under it.
func (r *Repo) graphQL(ctx context.Context, query string, variables map[string]any, data any) error {
	endpoint := "graphql"
	if strings.HasSuffix(r.app.base.Path, "/api/v3/") {
		endpoint = "../graphql"
	}
	if strings.HasPrefix(query, "query") {
		ctx = repeatable(ctx)
	}
	answer := struct {
		Data   any
		Errors []*GraphQLError
	}{Data: data}
	if _, err := r.send(ctx, http.MethodPost, endpoint, map[string]any{"query": query, "variables": variables}, &answer); err != nil {
		return err
	}
	switch {
	case len(answer.Errors) == 0 || answer.Errors[0] == nil:
		return nil
	case answer.Errors[0].Type == "RATE_LIMITED":
		return &LimitError{Wait: defaultLimitWait}
	default:
		return answer.Errors[0]
	}
}
