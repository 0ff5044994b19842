package churn

import (
	"maps"
	"path"
	"slices"
	"strings"

	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// StateLost reports a root that existed and now plans from an empty state.
var StateLost = &rule.Rule{ID: "state-lost", Severity: finding.Error, Run: findLostState}

// stateAddress holds the backend settings that say which state is meant. The others say how to get at it.
var stateAddress = strings.Fields(`bucket key prefix path workspace_key_prefix workspace_dir storage_account_name container_name
	hostname organization workspaces.name workspaces.prefix workspaces.project address conn_str schema_name secret_suffix namespace
	endpoint endpoints.s3`)

func findLostState(in *rule.Run) []finding.Finding {
	home := in.Plan.Root
	if in.BaseRepo == nil || home == "" || !in.IsWhole() || slices.ContainsFunc(in.Plan.Changes, (*plan.Change).InState) {
		return nil
	}
	created := slices.DeleteFunc(slices.Clone(in.Plan.Changes), func(change *plan.Change) bool { return !change.Actions.Create() })
	is, former := in.HeadRepo.Backend(home, in.Plan.OpenTofu), home
	if is == nil || len(created) == 0 {
		return nil
	}
	if !isRoot(in.BaseRepo, home) {
		former = formerHome(in, created)
	}
	was := in.BaseRepo.Backend(former, in.Plan.OpenTofu)
	if former == "" || was == nil {
		return nil
	}
	if base := openFormer(in, former); base != nil {
		created = slices.DeleteFunc(created, func(change *plan.Change) bool { return base.Lacks(change.Address) })
	}
	if len(created) == 0 || former == home && isNewWorkspace(in) {
		return nil
	}
	f := finding.Finding{Location: rule.At(is.Range), Subject: "state of " + former}
	if f.File == "" {
		f.Location = in.Locate(created[0].Address)
	}
	for _, change := range created {
		f.Addresses = append(f.Addresses, change.Address.String())
	}
	f.Summary = finding.Textf("The root plans from an empty state, and would create %s from nothing.", finding.Names(f.Addresses, shownPairs))
	explainLostState(&f, in, former, changedSettings(was, is))
	return []finding.Finding{f}
}

func explainLostState(f *finding.Finding, in *rule.Run, former string, changed []string) {
	const unmanaged = "The objects in the old state would be left unmanaged."
	migrate := finding.Code("terraform init -migrate-state")
	if in.HeadRepo.Unit(in.Plan.Root) != nil {
		migrate = "terragrunt init -migrate-state"
	} else if in.Plan.OpenTofu {
		migrate = "tofu init -migrate-state"
	}
	moveState := finding.Textf("Before the merge, run %s in the old folder and %s with that file in the new one, and plan again.",
		finding.Code("state pull"), finding.Code("state push"))
	switch file := changedBackendFile(in); {
	case former != in.Plan.Root && len(changed) > 0:
		f.Detail = finding.Textf("It was in %s, and the %s of its state changed with the folder. %s", finding.Code(former), finding.Names(changed, 3), unmanaged)
		f.Advice = finding.Sentences(moveState, finding.Textf("Or keep the old %s in its backend.", finding.Names(changed, 3)))
	case former != in.Plan.Root:
		f.Severity = finding.Warning
		f.Detail = finding.Textf("It was in %s. Its backend is written as before, but the workflow may take the state's key from the folder.", finding.Code(former))
		f.Advice = finding.Sentences(finding.Textf("If the root was applied before, its state must move too."), moveState)
	case len(changed) > 0 || file != nil:
		if len(changed) == 0 {
			f.Location, changed = finding.Location{File: file.Path, Line: 1, EndLine: 1}, changedInFile(in, file.Path)
		}
		f.Detail = finding.Textf("This change gives its backend another %s, and no state is there. %s", finding.Names(changed, 3), unmanaged)
		f.Advice = finding.Textf("Before the merge, initialise a checkout with the old backend, run %s there with the new one, and plan again. Or undo the change.", migrate)
	default:
		f.Severity = finding.Warning
		f.Detail = finding.Textf("The root was there before this change, which leaves its state where it was.")
		f.Advice = finding.Textf("Unless it was never applied, check the workspace and the backend settings of the job that plans it.")
	}
}

// isRoot reports whether a folder could have had a state.
func isRoot(repo *source.Repo, dir string) bool {
	return repo.Unit(dir) != nil || repo.Module(dir) != nil && (len(repo.Callers(dir)) == 0 || hasBackend(repo, dir))
}

func hasBackend(repo *source.Repo, dir string) bool {
	backend := repo.Backend(dir, false)
	return backend != nil && backend.Range.Filename != ""
}

// isNewWorkspace reports whether the plan was made with a variable file that the change adds.
func isNewWorkspace(in *rule.Run) bool {
	return slices.ContainsFunc(in.Plan.VarFiles, func(name string) bool {
		name = path.Join(in.Plan.Root, name)
		return in.HeadRepo.File(name) != nil && in.BaseRepo.File(name) == nil
	})
}

func changedSettings(was, is *source.Backend) []string {
	// The cloud block is the newer spelling of the remote backend.
	if remote := []string{"cloud", "remote"}; was.Type != is.Type && (!slices.Contains(remote, was.Type) || !slices.Contains(remote, is.Type)) {
		return []string{"type"}
	}
	return slices.DeleteFunc(slices.Clone(stateAddress), func(name string) bool { return was.Settings[name] == is.Settings[name] })
}

// changedBackendFile returns the file for -backend-config that is this plan's, if the change has it name another state.
func changedBackendFile(in *rule.Run) *source.File {
	home := in.Plan.Root
	names := in.HeadRepo.FilesBelow(home, func(name string) bool {
		isSettings := path.Ext(name) == ".tfbackend" || strings.Contains(path.Base(name), "backend") && slices.Contains([]string{".hcl", ".conf"}, path.Ext(name))
		return isSettings && (path.Dir(name) == home || in.HeadRepo.Module(path.Dir(name)) == nil)
	})
	for _, name := range names {
		words := strings.FieldsFunc(strings.TrimPrefix(name, home+"/"), func(r rune) bool { return strings.ContainsRune("/._-", r) })
		if (len(names) == 1 || slices.Contains(words, in.Plan.Label)) && len(changedInFile(in, name)) > 0 {
			return in.HeadRepo.File(name)
		}
	}
	return nil
}

func changedInFile(in *rule.Run, name string) []string {
	was, is := in.BaseRepo.File(name), in.HeadRepo.File(name)
	if was == nil || is == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(is.Body.Attributes)), func(setting string) bool {
		old := was.Body.Attributes[setting]
		return old == nil || !slices.Contains(stateAddress, setting) || source.Literal(old.Expr).RawEquals(source.Literal(is.Body.Attributes[setting].Expr))
	})
}
