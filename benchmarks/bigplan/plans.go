package main

import "fmt"

var planKinds = map[string]func(p *builder, n int){"quiet": quiet, "rename": rename, "shift": shift, "grants": grants, "twins": twins}

func names(prefix string, n int) []string {
	list := make([]string, n)
	for i := range list {
		list[i] = fmt.Sprintf("%s-%05d-%06x", prefix, i, i*2654435761%(1<<24))
	}
	return list
}

// quiet updates one bucket in a hundred.
func quiet(p *builder, n int) {
	p.names = names("archive", n)
	for i, name := range p.names {
		c := change{kind: bucketType, name: "this", key: name, actions: []string{"no-op"}, before: bucket(name, "EU"), after: bucket(name, "EU")}
		if i%100 == 0 {
			c.actions, c.after.given["storage_class"] = []string{"update"}, "COLDLINE"
		}
		p.add(c)
	}
	p.declare(bucketType, "this", "for_each", fields{"name": refer("each.key")})
}

// rename takes every bucket into a module, without moved blocks.
func rename(p *builder, n int) {
	p.names, p.module = names("archive", n), "storage"
	for _, name := range p.names {
		p.add(change{kind: bucketType, name: "this", key: name, actions: destroy, reason: blockGone, before: bucket(name, "EU")})
	}
	for _, name := range p.names {
		p.add(change{module: "module.storage", kind: bucketType, name: "this", key: name, actions: create, after: bucket(name, "EU")})
	}
	p.declare(bucketType, "this", "for_each", fields{"name": refer("each.key")})
}

// shift drops the first name of a list under count.
func shift(p *builder, n int) {
	all := names("archive", n)
	p.names = all[1:]
	p.dropFirst("", "this", all, bucket)
	p.declare(bucketType, "this", "count", fields{"name": refer("var.names", "count.index")})
}

// grants replaces buckets and leaves their grants alone.
func grants(p *builder, n int) {
	p.names = names("archive", n/2)
	for _, name := range p.names {
		p.add(change{kind: bucketType, name: "this", key: name, forced: "location", before: bucket(name, "EU"), after: bucket(name, "US")})
	}
	for _, name := range p.names {
		p.add(change{kind: grantType, name: "readers", key: name, actions: []string{"no-op"}, before: grant(name), after: grant(name)})
	}
	p.declare(bucketType, "this", "for_each", fields{"name": refer("each.key")})
	p.declare(grantType, "readers", "for_each", fields{"bucket": refer(bucketType+".this", "each.key"), "member": refer("each.key")})
}

// twins destroys and creates objects that nothing tells apart, so that no move is certain.
func twins(p *builder, n int) {
	p.names = names("archive", n/2)
	for i, name := range p.names {
		p.add(change{kind: templateType, name: "pool", key: name, actions: create, after: template(i)})
	}
	for i := range p.names {
		p.add(change{kind: templateType, name: "worker", key: i, actions: destroy, reason: blockGone, before: template(i)})
	}
	p.declare(templateType, "pool", "for_each", fields{"name_prefix": constant("worker-")})
}
