# GitHub's own descriptions of its REST and GraphQL APIs. Every request to the fake GitHub is validated against them.
schemas="$TOOLS/github-schemas-24.0.0-16.0.0"
if [ ! -f "$schemas/schema.graphql" ]; then
	npm install --prefix "$schemas" --ignore-scripts --no-audit --no-fund @octokit/openapi@24.0.0 @octokit/graphql-schema@16.0.0
	mv "$schemas"/node_modules/@octokit/{openapi/generated/api.github.com.json,graphql-schema/schema.graphql} "$schemas"
	rm -rf "$schemas/node_modules" # 400 MB of other editions
fi
export STEADYPLAN_TEST_OPENAPI="$schemas/operations.json" STEADYPLAN_TEST_GRAPHQL="$schemas/schema.graphql"
go run ./internal/bottest/cutspec <"$schemas/api.github.com.json" >"$STEADYPLAN_TEST_OPENAPI"
