package provider

import (
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// byValue holds the attributes that replace an object for some changes of their value, and not for others.
// No schema shows this. Each comes from the CustomizeDiff of its resource, in the provider's newest source.
var byValue = map[string]map[string]func(old, next string) bool{
	"google_compute_subnetwork": {"ip_cidr_range": narrowsOrMoves},
	"azurerm_storage_account": {
		// Newer releases migrate some of these pairs in place, but a move that is wrong here would lose the data.
		"account_replication_type": crosses(func(kind string) bool { return strings.HasSuffix(strings.ToUpper(kind), "ZRS") }),
		"account_kind":             func(old, next string) bool { return old != "Storage" || next != "StorageV2" },
	},
	"azurerm_postgresql_flexible_server": {"version": lowersNumber},
	"azurerm_redis_cache":                {"sku_name": lowersRank("Basic", "Standard", "Premium")},
	"azurerm_servicebus_namespace":       {"sku": crosses(isPremium)},
	"azurerm_eventhub_namespace":         {"sku": crosses(isPremium)},
	"azurerm_mssql_database": {
		"sku_name":     func(old, next string) bool { return strings.HasPrefix(old, "HS") && !strings.HasPrefix(next, "HS") },
		"enclave_type": func(old, next string) bool { return old != "" && next == "" },
	},
}

// ByValue returns the test of whether a change from one value to another replaces the object, or nil if that does not depend on them.
func (t *Type) ByValue(attribute string) func(old, next string) bool { return t.byValue[attribute] }

// ValueDependent returns the attributes that have such a test, in order.
func (t *Type) ValueDependent() []string { return slices.Sorted(maps.Keys(t.byValue)) }

func narrowsOrMoves(old, next string) bool {
	was, oldErr := netip.ParsePrefix(old)
	is, err := netip.ParsePrefix(next)
	return oldErr != nil || err != nil || is.Bits() > was.Bits() || !is.Contains(was.Addr())
}

func crosses(side func(string) bool) func(old, next string) bool {
	return func(old, next string) bool { return side(old) != side(next) }
}

func isPremium(sku string) bool { return strings.EqualFold(sku, "Premium") }

func lowersNumber(old, next string) bool {
	was, oldErr := strconv.ParseFloat(old, 64)
	is, err := strconv.ParseFloat(next, 64)
	return oldErr != nil || err != nil || is < was
}

func lowersRank(ranks ...string) func(old, next string) bool {
	return func(old, next string) bool {
		return slices.Index(ranks, next) < slices.Index(ranks, old) || !slices.Contains(ranks, old)
	}
}
