package permissions

import "steadyplan/checks/finding"

type mender struct{ *analysis }

func newMender(a *analysis, _ []loss) *mender { return &mender{a} }

func (m *mender) advise(f *finding.Finding, group []loss) {
	f.Advice = finding.Textf("Re-create the grant in the same apply.")
	for _, address := range distinct(group, func(l loss) string { return l.grant.Address.String() }) {
		f.Flags = append(f.Flags, replaceFlag(address))
	}
}

func (m *mender) finish() {}
