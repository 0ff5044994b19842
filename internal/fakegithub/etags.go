package fakegithub

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
)

// conditional gives a read its ETag, and answers 304 to a client that has it. The tag holds only for one token and
// covers only the body, and a 304 has no links to other pages.
func (c *call) conditional(answer reply) reply {
	if _, streamed := answer.body.(stream); streamed || c.req.Method != http.MethodGet || answer.status != http.StatusOK {
		return answer
	}
	body, _ := json.Marshal(answer.body) // it holds only plain values
	tag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(append(body, c.req.Header.Get("Authorization")...)))
	if c.req.Header.Get("If-None-Match") == tag {
		c.usage.requests--
		answer = reply{status: http.StatusNotModified}
	}
	if answer.header == nil {
		answer.header = http.Header{}
	}
	answer.header.Set("ETag", tag)
	answer.header.Set("Cache-Control", "private, max-age=60, s-maxage=60")
	answer.header.Set("Vary", "Accept, Authorization")
	return answer
}
