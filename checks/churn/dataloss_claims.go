package churn

import (
	"strings"

	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
	"steadyplan/checks/rule"
)

// retention says, for the Kubernetes volumes and storage classes of a plan, whether the data outlives a claim.
type retention map[nameInType]bool

const (
	volumeType = "kubernetes_persistent_volume"
	classType  = "kubernetes_storage_class"
)

// isRetainedClaim reports whether a change is of a volume claim whose volume stays, with its data, when the claim goes.
// The volume's own policy counts. For one that the plan does not hold, that of the class which made it does.
func isRetainedClaim(in *rule.Run, change *plan.Change) bool {
	if strings.TrimSuffix(change.Address.Type, "_v1") != "kubernetes_persistent_volume_claim" {
		return false
	}
	retains := rule.Shared(in, findRetention)
	volume, _ := change.Before.At("spec.0.volume_name").Scalar()
	if retained, known := retains[nameInType{volumeType, volume}]; known {
		return retained
	}
	// A replaced claim gets a new, empty volume from its class, whatever becomes of the old one.
	class, _ := change.Before.At("spec.0.storage_class_name").Scalar()
	return !change.Creates() && retains[nameInType{classType, class}]
}

func findRetention(in *rule.Run) retention {
	found := retention{}
	note := func(resourceType string, object plan.Value) {
		kind, path := strings.TrimSuffix(resourceType, "_v1"), provider.ReclaimPolicyOf(resourceType)
		if path == "" {
			return
		}
		if name, _ := object.At("metadata.0.name").Scalar(); name != "" {
			policy, _ := object.At(path).Scalar()
			others, seen := found[nameInType{kind, name}]
			found[nameInType{kind, name}] = policy == "Retain" && (others || !seen)
		}
	}
	for _, read := range in.Plan.DataSources {
		note(read.Address.Type, read.Value)
	}
	for _, change := range in.Plan.Changes {
		// A policy that this plan changes may be either when the claim is deleted.
		if note(change.Address.Type, change.Before); change.Actions.Update() {
			note(change.Address.Type, change.After)
		}
	}
	return found
}
