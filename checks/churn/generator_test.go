package churn_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
)

// style is one way to write a block for each entry of a list.
type style int

const (
	countOverNames style = iota
	countWithElement
	countOverObjects
	countWithGuard
	countOverParallelLists
	countOverProduct
	keyedByIndex
	countedModule
	keyedByName
	styles
)

// design is a generated configuration: one terraform_data for each entry, known by its triggers_replace.
type design struct {
	id, label string
	entries   []string
	style     style
	// wrapped puts the blocks in a module, and followed gives each object a child that only its parent's id tells apart.
	wrapped, followed bool
}

var entryNames = strings.Fields("alder birch cedar elm fir hazel larch maple oak pine rowan yew")

func randomDesign(random *rand.Rand, id string) design {
	d := design{id: id, label: "thing", style: style(random.IntN(int(styles))), wrapped: random.IntN(4) == 0, followed: random.IntN(2) == 0}
	for _, i := range random.Perm(len(entryNames))[:2+random.IntN(4)] {
		d.entries = append(d.entries, entryNames[i])
	}
	return d
}

// changed returns the design after one to three random edits, and their names.
func (d design) changed(random *rand.Rand) (design, []string) {
	unused := slices.DeleteFunc(slices.Clone(entryNames), func(name string) bool { return slices.Contains(d.entries, name) })
	d.entries = slices.Clone(d.entries)
	edits := []string{"remove", "insert", "reorder", "rename", "wrap", "for_each"}
	var made []string
	for _, i := range random.Perm(len(edits))[:1+random.IntN(5)/2] {
		switch made = append(made, edits[i]); edits[i] {
		case "remove":
			at := random.IntN(len(d.entries))
			d.entries = slices.Delete(d.entries, at, at+1)
		case "insert":
			d.entries = slices.Insert(d.entries, random.IntN(len(d.entries)+1), unused[random.IntN(len(unused))])
		case "reorder":
			random.Shuffle(len(d.entries), func(a, b int) { d.entries[a], d.entries[b] = d.entries[b], d.entries[a] })
		case "rename":
			d.label = "renamed"
		case "wrap":
			d.wrapped = !d.wrapped
		case "for_each":
			if d.style != countedModule && d.style != countOverProduct {
				d.style = keyedByName
			}
		}
	}
	return d, made
}

// tags returns the triggers_replace of every object but the children.
func (d design) tags() []string {
	var tags []string
	for _, entry := range d.entries {
		if d.style == countOverProduct {
			tags = append(tags, d.id+"-"+entry+"-eu", d.id+"-"+entry+"-us")
		} else {
			tags = append(tags, d.id+"-"+entry)
		}
	}
	return tags
}

func (d design) list(format string) string {
	items := make([]string, len(d.entries))
	for i, entry := range d.entries {
		items[i] = fmt.Sprintf(format, entry, len(entry))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// files writes the design, with an output named after it that lists the objects in order.
func (d design) files() map[string]string {
	list := d.list("%[1]q")
	repetition, name, size := "count = length(LIST)", "LIST[count.index]", "length(LIST[count.index])"
	switch d.style {
	case countWithElement:
		name, size = "element(LIST, count.index)", "length(element(LIST, count.index))"
	case countOverObjects:
		list, name, size = d.list("{ name = %q, size = %d }"), `lookup(LIST[count.index], "name")`, "LIST[count.index].size"
	case countWithGuard:
		repetition = "count = length(LIST) > 0 ? length(LIST) : 0"
	case countOverParallelLists:
		size = "local.ID_sizes[count.index]"
	case countOverProduct:
		list, name, size = "setproduct("+list+`, ["eu", "us"])`, `join("-", LIST[count.index])`, "1"
	case keyedByIndex:
		repetition, name, size = "for_each = { for i, entry in LIST : i => entry }", "each.value", "length(each.value)"
	case keyedByName:
		repetition, name, size = "for_each = toset(LIST)", "each.key", "length(each.key)"
	}

	block := "terraform_data.ID_LABEL"
	body := fmt.Sprintf("resource \"terraform_data\" \"ID_LABEL\" {\n%s\n\ntriggers_replace = \"ID-${%s}\"\ninput = %s\n}\n", repetition, name, size)
	files := map[string]string{}
	if d.style == countedModule {
		block = "module.ID_LABEL"
		body = fmt.Sprintf("module \"ID_LABEL\" {\nsource = \"UP/ID_unit\"\n%s\n\nname = %s\n}\n", repetition, name)
		files["ID_unit/main.tf"] = unitModule
	}
	child, output := "count = length("+block+")\n\ntriggers_replace = element("+block+"[*].id, count.index)", block+"[*].triggers_replace"
	if strings.HasPrefix(repetition, "for_each") {
		child, output = "for_each = "+block+"\n\ntriggers_replace = each.value.id", "{ for key, each_one in "+block+" : key => each_one.triggers_replace }"
	}
	if d.followed {
		body += "\nresource \"terraform_data\" \"ID_child\" {\n" + child + "\n}\n"
	}
	body = "locals {\nID_sizes = " + d.list("%[2]d") + "\n}\n\n" + body + "\noutput \"ID\" {\nvalue = " + output + "\n}\n"

	reference, up := "local.ID_list", "."
	files["ID.tf"] = "locals {\nID_list = " + list + "\n}\n\n" + body
	if d.wrapped {
		reference, up = "var.entries", ".."
		files["ID_wrapper/main.tf"] = "variable \"entries\" {}\n\n" + body
		files["ID.tf"] = "module \"ID\" {\nsource = \"./ID_wrapper\"\n\nentries = " + list + "\n}\n\noutput \"ID\" {\nvalue = module.ID.ID\n}\n"
	}
	fill := strings.NewReplacer("LIST", strings.ReplaceAll(reference, "ID", d.id), "ID", d.id, "LABEL", d.label, "UP", up)
	filled := map[string]string{}
	for name, text := range files {
		filled[fill.Replace(name)] = string(hclwrite.Format([]byte(fill.Replace(text))))
	}
	return filled
}

const unitModule = `variable "name" {}

resource "terraform_data" "this" {
  triggers_replace = "ID-${var.name}"
}

output "id" {
  value = terraform_data.this.id
}

output "triggers_replace" {
  value = terraform_data.this.triggers_replace
}
`
