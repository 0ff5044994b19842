package match

import (
	"slices"
	"strings"

	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

// Compute pairs a plan's old objects with its new ones. Either root may be nil.
func Compute(p *plan.Plan, _, _ *source.Root) *Result {
	olds, news := map[string][]*plan.Change{}, map[string][]*plan.Change{}
	for _, change := range p.Changes {
		if change.Deposed != "" || change.Address.Data {
			continue
		}
		if key := identity(change, change.Before); key != "" && !change.Actions.Forget() {
			olds[key] = append(olds[key], change)
		}
		if key := identity(change, change.After); key != "" {
			news[key] = append(news[key], change)
		}
	}
	var pairs []Pair
	for key, old := range olds {
		if len(old) == 1 && len(news[key]) == 1 && old[0] != news[key][0] {
			from, to := old[0], news[key][0]
			_, wasIndex := from.Address.Key.Index()
			_, isIndex := to.Address.Key.Index()
			stays := !from.Actions.Delete() || !to.Actions.Create() || wasIndex && isIndex
			pairs = append(pairs, Pair{Old: from, New: to, Shifted: stays && from.Address.Block().Compare(to.Address.Block()) == 0})
		}
	}
	slices.SortFunc(pairs, func(a, b Pair) int { return a.Old.StateAddress().Compare(b.Old.StateAddress()) })
	return NewResult(pairs)
}

func identity(change *plan.Change, value plan.Value) string {
	names := []string{"name", "project", "location"}
	switch kind := change.Address.Type; {
	case strings.HasSuffix(kind, "_iam_member"):
		names = []string{"role", "member"}
	case kind == "google_service_account":
		names = []string{"account_id", "project"}
	case kind == "google_storage_bucket":
		names = []string{"name", "location"}
	case kind == "google_dns_record_set":
		names = []string{"name", "type"}
	case kind == "google_secret_manager_secret":
		names = []string{"secret_id"}
	case kind == "google_artifact_registry_repository":
		names = []string{"repository_id"}
	case kind == "google_monitoring_notification_channel":
		names = []string{"display_name"}
	case kind == "aws_subnet":
		names = []string{"cidr_block"}
	case kind == "terraform_data":
		names = []string{"triggers_replace", "input"}
	}
	key := ""
	for _, name := range names {
		text, _ := value.Attr(name).Scalar()
		key += text + "\x00"
	}
	if strings.Trim(key, "\x00") == "" {
		return ""
	}
	return change.Address.Type + "\x00" + key
}
