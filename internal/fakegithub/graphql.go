package fakegithub

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

const opGraphQL = "graphql"

// A GraphQL value is a scalar, an object with a "__typename", a []object, or a resolver that makes one of those.
type resolver func(args object) (any, error)

// graphQLError is an entry of a response's errors, which come with status 200.
type graphQLError struct {
	Type    string   `json:"type,omitempty"`
	Message string   `json:"message"`
	Path    []string `json:"path,omitempty"`
}

func (e graphQLError) Error() string { return e.Message }

// query is one GraphQL request being answered.
type query struct {
	*call
	document  *ast.QueryDocument
	variables object
	errors    []graphQLError
}

func parseQuery(body []byte) (*query, error) {
	var in struct {
		Query     string
		Variables object
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return nil, err
	}
	document, err := parser.ParseQuery(&ast.Source{Input: in.Query})
	if err != nil {
		return nil, err
	}
	if len(document.Operations) != 1 {
		return nil, errors.New("the document must have one operation")
	}
	return &query{document: document, variables: in.Variables}, nil
}

// graphQLOperation names a request after its first field.
func graphQLOperation(body []byte) string {
	if q, err := parseQuery(body); err == nil && len(q.document.Operations[0].SelectionSet) > 0 {
		if field, isField := q.document.Operations[0].SelectionSet[0].(*ast.Field); isField {
			return opGraphQL + "/" + field.Name
		}
	}
	return opGraphQL
}

func (c *call) graphQL() reply {
	q, err := parseQuery(c.body)
	if err != nil {
		c.violate("bad GraphQL request: %v", err)
		return ok(object{"errors": []graphQLError{{Message: err.Error()}}})
	}
	q.call = c
	operation, root := q.document.Operations[0], c.queryRoot()
	if operation.Operation == ast.Mutation {
		root = c.mutationRoot()
	}
	data := object{}
	q.collect(data, root, operation.SelectionSet)
	if q.errors != nil {
		return ok(object{"data": data, "errors": q.errors})
	}
	return ok(object{"data": data})
}

// collect copies the selected fields of a value into out.
func (q *query) collect(out, value object, selections ast.SelectionSet) {
	for _, selection := range selections {
		switch selection := selection.(type) {
		case *ast.Field:
			out[selection.Alias] = q.field(value, selection)
		case *ast.InlineFragment:
			if isA(value, selection.TypeCondition) {
				q.collect(out, value, selection.SelectionSet)
			}
		case *ast.FragmentSpread:
			if fragment := q.document.Fragments.ForName(selection.Name); fragment != nil && isA(value, fragment.TypeCondition) {
				q.collect(out, value, fragment.SelectionSet)
			}
		}
	}
}

func isA(value object, typeName string) bool {
	_, isComment := value["isMinimized"]
	return typeName == "" || typeName == "Node" || value["__typename"] == typeName ||
		isComment && (typeName == "Comment" || typeName == "Minimizable")
}

func (q *query) field(parent object, field *ast.Field) any {
	value, err := q.resolve(parent, field)
	if err != nil {
		failure := graphQLError{Message: err.Error()}
		errors.As(err, &failure)
		failure.Path = []string{field.Alias}
		q.errors = append(q.errors, failure)
		return nil
	}
	project := func(value object) any {
		if value == nil {
			return nil
		}
		out := object{}
		q.collect(out, value, field.SelectionSet)
		return out
	}
	switch value := value.(type) {
	case object:
		return project(value)
	case []object:
		list := []any{}
		for _, item := range value {
			list = append(list, project(item))
		}
		return list
	}
	return value
}

func (q *query) resolve(parent object, field *ast.Field) (any, error) {
	value, has := parent[field.Name]
	if !has {
		q.violate("the fake GitHub has no GraphQL field %s on %v", field.Name, parent["__typename"])
		return nil, fmt.Errorf("Field '%s' doesn't exist on type '%v'", field.Name, parent["__typename"]) //nolint:staticcheck // GitHub's words
	}
	resolve, lazy := value.(resolver)
	if !lazy {
		return value, nil
	}
	args := object{}
	for _, argument := range field.Arguments {
		value, err := argument.Value.Value(q.variables)
		if err != nil {
			return nil, err
		}
		args[argument.Name] = value
	}
	return resolve(args)
}

// decodeArgs reads a field's arguments into a struct.
func decodeArgs[T any](args object) (T, error) {
	var in T
	encoded, _ := json.Marshal(args) // they came from JSON or from literals
	err := json.Unmarshal(encoded, &in)
	return in, err
}

// connection pages through items as GitHub does, which insists on a page size from 1 to 100.
func connection[T any](items []T, render func(T) object) resolver {
	return func(args object) (any, error) {
		in, err := decodeArgs[struct {
			First, Last int
			After       string
		}](args)
		if err != nil {
			return nil, err
		}
		if size := max(in.First, in.Last); size < 1 || size > 100 {
			return nil, graphQLError{Type: "EXCESSIVE_PAGINATION", Message: "You must provide a `first` or `last` value from 1 to 100."}
		}
		start, _ := strconv.Atoi(in.After)
		start = min(max(start, 0), len(items))
		end := min(start+in.First, len(items))
		if in.Last > 0 {
			start, end = max(start, len(items)-in.Last), len(items)
		}
		nodes, edges := []object{}, []object{}
		for i := start; i < end; i++ {
			node := render(items[i])
			nodes, edges = append(nodes, node), append(edges, object{"node": node, "cursor": strconv.Itoa(i + 1)})
		}
		info := object{"hasNextPage": end < len(items), "hasPreviousPage": start > 0, "endCursor": strconv.Itoa(end)}
		return object{"totalCount": len(items), "nodes": nodes, "edges": edges, "pageInfo": info}, nil
	}
}
