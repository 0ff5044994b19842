package permissions

// documentEntries reads a Google policy's bindings or an AWS policy's statements.
func documentEntries(text term) []entry {
	document := parseDocument(text.text)
	if document == nil {
		return opaqueEntries(text)
	}
	var entries []entry
	add := func(who, roles any, condition string, denies bool) {
		leaves(who, "", func(_, principal string) {
			leaves(roles, "", func(_, role string) {
				e := entry{who: text, role: text, condition: condition, denies: denies}
				e.who.text, e.role.text = principal, role
				entries = append(entries, e)
			})
		})
	}
	for _, binding := range objects(document["bindings"]) {
		condition := ""
		for _, fields := range objects(binding["condition"]) {
			for _, name := range []string{"title", "description", "expression"} {
				if part, _ := fields[name].(string); part != "" && condition != "" {
					condition += "," + part
				} else if part != "" {
					condition = part
				}
			}
		}
		add(binding["members"], binding["role"], condition, false)
	}
	for _, statement := range objects(document["Statement"]) {
		// A principal under Condition or Resource is matched as text, so it is part of the condition and no more.
		condition := canonical([]any{statement["Effect"], statement["Resource"], statement["NotResource"], statement["Condition"]})
		add(statement["Principal"], []any{statement["Action"], statement["NotAction"]}, condition, statement["Effect"] == "Deny")
		add(statement["NotPrincipal"], []any{statement["Action"], statement["NotAction"]}, condition, true)
	}
	return entries
}

const unreadablePolicy = "everybody in the policy"

// opaqueEntries stands for a list that cannot be read, because it is unknown, a digest or malformed.
func opaqueEntries(text term) []entry {
	if text.text == "" && !text.unknown {
		return nil
	}
	e := entry{who: text, role: text, condition: text.key(), opaque: true}
	e.who.text, e.role.text = unreadablePolicy, ""
	return []entry{e}
}

// objects returns a JSON object, or those in a list.
func objects(raw any) []map[string]any {
	switch raw := raw.(type) {
	case map[string]any:
		return []map[string]any{raw}
	case []any:
		var found []map[string]any
		for _, element := range raw {
			found = append(found, objects(element)...)
		}
		return found
	default:
		return nil
	}
}
