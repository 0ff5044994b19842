package bottest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"

	"steadyplan/internal/fakegithub"
)

// The variables that name GitHub's own descriptions of its APIs. .ci/tools/github-schemas.sh sets them.
const (
	OpenAPIVariable = "STEADYPLAN_TEST_OPENAPI"
	GraphQLVariable = "STEADYPLAN_TEST_GRAPHQL"
)

// Validate checks a request against GitHub's description of the API, if the environment names that.
func Validate(req fakegithub.Request) error {
	isGraphQL := strings.HasPrefix(req.Op, "graphql")
	switch {
	case isGraphQL && os.Getenv(GraphQLVariable) != "":
		return validateGraphQL(req.Body)
	case !isGraphQL && os.Getenv(OpenAPIVariable) != "":
		return validateREST(req)
	}
	return nil
}

// operation is found by its id, since kin-openapi's routers lose the way at a ref or path that holds a slash.
type operation struct {
	route *routers.Route
	path  *regexp.Regexp
}

var loadOperations = sync.OnceValues(func() (map[string]operation, error) {
	spec, err := openapi3.NewLoader().LoadFromFile(os.Getenv(OpenAPIVariable))
	if err != nil {
		return nil, fmt.Errorf("load $%s: %w", OpenAPIVariable, err)
	}
	parameter := regexp.MustCompile(`\\\{(\w+)\\\}`) // as QuoteMeta leaves it
	operations := map[string]operation{}
	for path, item := range spec.Paths.Map() {
		pattern, err := regexp.Compile("^" + parameter.ReplaceAllString(regexp.QuoteMeta(path), `(?P<$1>.*?)`) + "$")
		if err != nil {
			return nil, err
		}
		for method, op := range item.Operations() {
			operations[op.OperationID] = operation{&routers.Route{Spec: spec, Path: path, PathItem: item, Method: method, Operation: op}, pattern}
		}
	}
	return operations, nil
})

func validateREST(req fakegithub.Request) error {
	operations, err := loadOperations()
	if err != nil {
		return err
	}
	op, described := operations[req.Op]
	if !described {
		return fmt.Errorf("$%s lacks this operation", OpenAPIVariable)
	}
	values := op.path.FindStringSubmatch(req.Path)
	if values == nil || req.Method != op.route.Method {
		return fmt.Errorf("%s %s is not %s %s", req.Method, req.Path, op.route.Method, op.route.Path)
	}
	parameters := map[string]string{}
	for i, name := range op.path.SubexpNames() {
		parameters[name] = values[i]
	}
	// GitHub ignores a filter that it does not know, so a misspelt one would go unnoticed.
	for name := range req.Query {
		if op.route.Operation.Parameters.GetByInAndName(openapi3.ParameterInQuery, name) == nil {
			return fmt.Errorf("it has no parameter %q", name)
		}
	}
	// GitHub takes a body of null for none, and that is what ghinstallation sends.
	body := bytes.TrimSpace(req.Body)
	if string(body) == "null" {
		body = nil
	}
	return openapi3filter.ValidateRequest(context.Background(), &openapi3filter.RequestValidationInput{
		Request: &http.Request{
			Method: req.Method, URL: &url.URL{RawQuery: req.Query.Encode()}, Header: req.Header.Clone(),
			Body: io.NopCloser(bytes.NewReader(body)),
		},
		PathParams: parameters,
		Route:      op.route,
		Options:    &openapi3filter.Options{SkipSettingDefaults: true},
	})
}

var loadSchema = sync.OnceValues(func() (*ast.Schema, error) {
	text, err := os.ReadFile(os.Getenv(GraphQLVariable))
	if err != nil {
		return nil, err
	}
	return gqlparser.LoadSchema(&ast.Source{Name: "$" + GraphQLVariable, Input: string(text)})
})

func validateGraphQL(body []byte) error {
	schema, err := loadSchema()
	if err != nil {
		return err
	}
	var in struct {
		Query     string
		Variables map[string]any
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	if err := decoder.Decode(&in); err != nil {
		return err
	}
	document, problems := gqlparser.LoadQueryWithRules(schema, in.Query, nil)
	if problems != nil {
		return problems
	}
	for _, operation := range document.Operations {
		if _, err := validator.VariableValues(schema, operation, in.Variables); err != nil {
			return err
		}
	}
	return nil
}
