package source

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestReads(t *testing.T) {
	for expression, want := range map[string]string{
		`file("own.json")`: "prod/own.json",
		`filebase64sha256("${path.module}/../top.zip")`:     "top.zip",
		`templatefile(local.template, {})`:                  "lib/t/a.tftpl lib/t/b.tftpl",
		`file(var.given)`:                                   "prod/eu.yaml",
		`file("${path.module}/${var.fallback}")`:            "lib/default.yaml",
		`file(format("%s/%s.yaml", path.module, each.key))`: "lib/*.yaml",
		`fileset(path.root, "teams/**/*.{yml,yaml}")`:       "prod/teams/**/*.{yml,yaml}",
		`file("${path.module}/[odd].txt")`:                  `lib/\[odd\].txt`,
		`file("${path.module}/${each.value}")`:              "",
		`file(local.circle)`:                                "",
	} {
		repo := NewRepo(fstest.MapFS{
			"prod/main.tf":          {Data: []byte("variable \"region\" {}\nmodule \"m\" {\n source = \"../lib\"\n given = var.region\n}")},
			"prod/terraform.tfvars": {Data: []byte(`region = "eu.yaml"`)},
			"lib/main.tf": {Data: []byte(`
				variable "fallback" { default = "default.yaml" }
				module "self" { source = "./" }
				locals {
				  circle   = "${local.circle}${local.circle}"
				  template = "${path.module}/t/${var.x ? "a" : "b"}.tftpl"
				  read     = ` + expression + "\n}")},
		})
		if got := strings.Join(repo.Reads("prod"), " "); got != want {
			t.Errorf("%s reads %q, want %q", expression, got, want)
		}
	}
}
