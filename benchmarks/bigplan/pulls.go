package main

import (
	"fmt"
	"strconv"
	"strings"
)

var pullKinds = map[string]func(n int) pull{
	"shift": shiftPull, "module": modulePull, "blocks": blocksPull, "members": membersPull, "roots": rootsPull,
}

// shiftPull drops the first name of a list under count.
func shiftPull(n int) pull {
	all := names("logs", n)
	var p builder
	p.dropFirst("", "this", all, plainBucket)
	counted := with(bucketBlock("this", refer("local.names", "count.index"), "EU"), fields{"count_expression": refer("local.names")})
	side := func(kept []string) files {
		return files{"main.tf": listSource("names", kept) + bucketSource("this", "local.names[count.index]", "EU", "count = length(local.names)")}
	}
	return pull{side(all), side(all[1:]), map[string]fields{"plan": p.rootPlan(fields{"resources": []any{counted}})}}
}

// modulePull renames a module call whose instances have four buckets each.
func modulePull(n int) pull {
	uses := []string{"raw", "clean", "logs", "exports"}
	teams := names("team", n/len(uses))
	var p builder
	source := variableSource("team")
	for _, use := range uses {
		source += bucketSource(use, `"${var.team}-`+use+`"`, "EU", "")
		p.blocks = append(p.blocks, bucketBlock(use, refer("var.team"), "EU"))
		for _, team := range teams {
			same := plainBucket(team+"-"+use, "EU")
			p.add(change{module: fmt.Sprintf("module.buckets[%q]", team), kind: bucketType, name: use, actions: destroy, reason: blockGone, before: same})
			p.add(change{module: fmt.Sprintf("module.storage[%q]", team), kind: bucketType, name: use, actions: create, after: same})
		}
	}
	call := fields{
		"source": "./modules/storage", "for_each_expression": refer("local.teams"), "expressions": fields{"team": refer("each.key")},
		"module": fields{"resources": p.blocks, "variables": fields{"team": fields{}}},
	}
	side := func(label string) files {
		const caller = "module %q {\n  source   = \"./modules/storage\"\n  for_each = toset(local.teams)\n\n  team = each.key\n}\n"
		return files{"main.tf": listSource("teams", teams) + fmt.Sprintf(caller, label), "modules/storage/main.tf": source}
	}
	return pull{side("buckets"), side("storage"), map[string]fields{"plan": p.rootPlan(fields{"module_calls": fields{"storage": call}})}}
}

// blocksPull renames resource blocks one by one, in files of a hundred.
func blocksPull(n int) pull {
	var p builder
	base, head := files{}, files{}
	for i, name := range names("data", n) {
		from, to, same := fmt.Sprint("bucket_", i), fmt.Sprint("store_", i), plainBucket(name, "EU")
		p.add(change{kind: bucketType, name: from, actions: destroy, reason: blockGone, before: same})
		p.add(change{kind: bucketType, name: to, actions: create, after: same})
		p.blocks = append(p.blocks, bucketBlock(to, constant(name), "EU"))
		file := fmt.Sprintf("buckets_%d.tf", i/100)
		base[file] += bucketSource(from, strconv.Quote(name), "EU", "")
		head[file] += bucketSource(to, strconv.Quote(name), "EU", "")
	}
	return pull{base, head, map[string]fields{"plan": p.rootPlan(fields{"resources": p.blocks})}}
}

// membersPull replaces one bucket under many grants, each a block of its own.
func membersPull(n int) pull {
	const shared = bucketType + ".shared"
	var p builder
	p.add(change{kind: bucketType, name: "shared", forced: "location", before: plainBucket("shared", "EU"), after: plainBucket("shared", "US")})
	p.blocks = append(p.blocks, bucketBlock("shared", constant("shared"), "US"))
	var access strings.Builder
	for i, name := range names("reader", n) {
		label, member := fmt.Sprint("reader_", i), "user:"+name+"@example.com"
		same := grantTo("shared", member)
		p.add(change{kind: grantType, name: label, actions: []string{"no-op"}, before: same, after: same})
		p.blocks = append(p.blocks, block(grantType, label, fields{"bucket": refer(shared+".name", shared), "role": constant(viewer), "member": constant(member)}))
		access.WriteString(grantSource(label, shared+".name", member))
	}
	side := func(location string) files {
		return files{"main.tf": bucketSource("shared", `"shared"`, location, ""), "access.tf": access.String()}
	}
	return pull{side("EU"), side("US"), map[string]fields{"plan": p.rootPlan(fields{"resources": p.blocks})}}
}

// rootsPull drops the first of ten counted buckets in a module that every root calls.
func rootsPull(n int) pull {
	const caller = "module \"storage\" {\n  source = \"../../modules/storage\"\n\n  env = %q\n}\n"
	uses := strings.Fields("use0 use1 use2 use3 use4 use5 use6 use7 use8 use9")
	envs := names("env", n/len(uses))
	counted := with(bucketBlock("store", refer("var.env", "local.uses", "count.index"), "EU"), fields{"count_expression": refer("local.uses")})
	module := fields{"resources": []any{counted}, "variables": fields{"env": fields{}}}
	plans := map[string]fields{}
	for _, env := range envs {
		var buckets []string
		for _, use := range uses {
			buckets = append(buckets, env+"-"+use)
		}
		var p builder
		p.dropFirst("module.storage", "store", buckets, plainBucket)
		call := fields{"source": "../../modules/storage", "module": module, "expressions": fields{"env": constant(env)}}
		plans["envs-"+env] = p.rootPlan(fields{"module_calls": fields{"storage": call}})
	}
	side := func(kept []string) files {
		store := bucketSource("store", `"${var.env}-${local.uses[count.index]}"`, "EU", "count = length(local.uses)")
		all := files{"modules/storage/main.tf": variableSource("env") + listSource("uses", kept) + store}
		for _, env := range envs {
			all["envs/"+env+"/main.tf"] = fmt.Sprintf(caller, env)
		}
		return all
	}
	return pull{side(uses), side(uses[1:]), plans}
}
