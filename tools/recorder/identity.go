package main

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"
)

const (
	subscription = "00000000-0000-4000-8000-000000000001"
	tenant       = "00000000-0000-4000-8000-000000000002"
	principal    = "00000000-0000-4000-8000-000000000003"
)

// credentials are made up, and send every provider's requests to the server at url.
func credentials(url string) []string {
	return []string{
		"HTTPS_PROXY=" + url, "https_proxy=" + url, "HTTP_PROXY=" + url, "http_proxy=" + url, "NO_PROXY=127.0.0.1", "no_proxy=127.0.0.1",

		"GOOGLE_OAUTH_ACCESS_TOKEN=offline", "GOOGLE_PROJECT=demo",

		"AWS_ACCESS_KEY_ID=offline", "AWS_SECRET_ACCESS_KEY=offline", "AWS_REGION=us-east-1", "AWS_ENDPOINT_URL=" + url,
		"AWS_EC2_METADATA_DISABLED=true", "AWS_MAX_ATTEMPTS=1",

		"ARM_USE_MSI=true", "ARM_USE_CLI=false", "ARM_MSI_ENDPOINT=" + url + "/msi", "ARM_SUBSCRIPTION_ID=" + subscription,
		"ARM_TENANT_ID=" + tenant, "ARM_RESOURCE_PROVIDER_REGISTRATIONS=none", "ARM_PROVIDER_ENHANCED_VALIDATION=false",
	}
}

// identity tells providers who they are when they start. It refuses all else at once, so that they do not retry.
func identity(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	switch {
	case r.Method == http.MethodGet && strings.HasPrefix(r.URL.Path, "/msi"):
		claims := fmt.Appendf(nil, `{"oid":%q,"tid":%q,"appid":%[1]q}`, principal, tenant)
		fmt.Fprintf(w, `{"access_token":"e30.%s.x","expires_in":"86400","expires_on":"4102444800","token_type":"Bearer"}`,
			base64.RawURLEncoding.EncodeToString(claims))
	case strings.Contains(string(body), "GetCallerIdentity"):
		fmt.Fprint(w, "<GetCallerIdentityResponse><GetCallerIdentityResult><Arn>arn:aws:iam::123456789012:user/ci</Arn>"+
			"<UserId>CI</UserId><Account>123456789012</Account></GetCallerIdentityResult></GetCallerIdentityResponse>")
	default:
		w.WriteHeader(http.StatusForbidden)
	}
}
