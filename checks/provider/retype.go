package provider

import (
	"maps"
	"regexp"
	"strings"
)

// formerTypes takes a type to the one whose objects it can manage in its place. The aws_alb names are aliases in the provider;
// the others come from the providers' upgrade guides and deprecation notices.
var formerTypes = map[string]string{
	"terraform_data": "null_resource",

	"aws_s3_object":                       "aws_s3_bucket_object",
	"aws_vpc_security_group_ingress_rule": "aws_security_group_rule",
	"aws_vpc_security_group_egress_rule":  "aws_security_group_rule",

	"azurerm_service_plan":         "azurerm_app_service_plan",
	"azurerm_linux_web_app":        "azurerm_app_service",
	"azurerm_windows_web_app":      "azurerm_app_service",
	"azurerm_linux_function_app":   "azurerm_function_app",
	"azurerm_windows_function_app": "azurerm_function_app",
	"azurerm_mssql_server":         "azurerm_sql_server",
	"azurerm_mssql_database":       "azurerm_sql_database",
	"azurerm_mssql_elasticpool":    "azurerm_sql_elasticpool",
	"azurerm_mssql_firewall_rule":  "azurerm_sql_firewall_rule",
	"azurerm_portal_dashboard":     "azurerm_dashboard",
	"azurerm_static_web_app":       "azurerm_static_site",
}

var apiVersion = regexp.MustCompile(`_v\d((alpha|beta)\d)?$`)

// Family is the same for the types that can stand for one object.
func Family(resourceType string) string {
	if former, found := formerTypes[resourceType]; found {
		return former
	}
	if rest, found := strings.CutPrefix(resourceType, "aws_alb"); found {
		return "aws_lb" + rest
	}
	if strings.HasPrefix(resourceType, "kubernetes_") {
		return strings.Replace(apiVersion.ReplaceAllString(resourceType, ""), "_daemonset", "_daemon_set", 1)
	}
	return resourceType
}

// MovesSince returns the first minor version of the tool in which a moved block takes an object from one type to the other.
// It is 0 where the provider refuses that.
func MovesSince(from, to string, openTofu bool) int {
	switch {
	case from != "null_resource" || to != "terraform_data":
		return 0
	case openTofu:
		return 10
	default:
		return 9
	}
}

// Retype returns an object's attributes as another type of its family has them, or nil if that type cannot manage it.
func Retype(from, to string, object map[string]any) map[string]any {
	former, succeeds := formerTypes[to]
	_, succeeded := formerTypes[from]
	switch {
	case from == to || !succeeds && !succeeded && Family(from) == Family(to):
		return object
	case former != from:
		return nil
	}
	retyped := maps.Clone(object)
	id, _ := object["id"].(string)
	switch to {
	case "terraform_data":
		retyped["triggers_replace"] = object["triggers"]
	case "aws_vpc_security_group_ingress_rule", "aws_vpc_security_group_egress_rule":
		if direction, _ := object["type"].(string); to != "aws_vpc_security_group_"+direction+"_rule" || !retypeRule(retyped) {
			return nil
		}
	case "azurerm_service_plan":
		if retyped["os_type"] = "Windows"; object["reserved"] == true {
			retyped["os_type"] = "Linux"
		}
	case "azurerm_linux_web_app", "azurerm_windows_web_app", "azurerm_linux_function_app", "azurerm_windows_function_app":
		retyped["service_plan_id"] = object["app_service_plan_id"]
	case "azurerm_mssql_database", "azurerm_mssql_firewall_rule":
		if parts := strings.Split(id, "/"); len(parts) > 2 {
			retyped["server_id"] = strings.Join(parts[:len(parts)-2], "/")
		}
	}
	return retyped
}

// retypeRule reports whether a security group rule has one peer. With several it stands for as many rules in the cloud.
func retypeRule(rule map[string]any) bool {
	peers := 0
	for list, single := range map[string]string{"cidr_blocks": "cidr_ipv4", "ipv6_cidr_blocks": "cidr_ipv6", "prefix_list_ids": "prefix_list_id"} {
		entries, _ := rule[list].([]any)
		if peers += len(entries); len(entries) > 0 {
			rule[single] = entries[0]
		}
	}
	if rule["self"] == true {
		rule["source_security_group_id"] = rule["security_group_id"]
	}
	if group, _ := rule["source_security_group_id"].(string); group != "" {
		rule["referenced_security_group_id"] = group
		peers++
	}
	rule["id"], rule["ip_protocol"] = rule["security_group_rule_id"], rule["protocol"]
	if rule["protocol"] == "-1" {
		rule["from_port"], rule["to_port"] = nil, nil
	}
	return peers == 1
}
