package plan

import "errors"

const showCommand = "`terraform show -json PLANFILE > plan.json`"

// Why a file is no plan. None of these quotes the file, which may hold secrets.
var (
	errEmpty      = errors.New("the file is empty, so the step that writes it may have failed; write it with " + showCommand)
	errCutOff     = errors.New("the plan's JSON is cut off (truncated); write it again, straight to a file, with " + showCommand)
	errDamaged    = errors.New("the plan is not valid JSON; write it again, straight to a file, with " + showCommand)
	errMalformed  = errors.New("the JSON does not have the form of a plan; write it again with " + showCommand)
	errBinaryPlan = errors.New("this is a binary plan file; convert it with " + showCommand)
	errState      = errors.New("this is a state file, not a plan; name the saved plan, as in " + showCommand)
	errStream     = errors.New("this is the log of a `terraform plan -json` without errors, which holds no values; " +
		"save the plan with `-out=PLANFILE` and run " + showCommand)
	errPlanText = errors.New("this is a plan as human-readable text; save the plan with `-out=PLANFILE` and run " + showCommand)
	errNoFormat = errors.New("the JSON has no format_version, so it is not Terraform's own output; write it with " + showCommand)
	errNewer    = errors.New("the plan's format_version is newer than 1.x, which this steadyplan reads; " +
		"upgrade steadyplan, or write the plan with " + showCommand + " of a 1.x release")
	errNewerPack = errors.New("the plan was packed in a newer format than this steadyplan reads; " +
		"upgrade it, or run `steadyplan pack` of the same version")
	errUnknownAction = errors.New("the plan has an action that this steadyplan does not know; upgrade steadyplan")
	errOtherJSON     = errors.New("this JSON is not a Terraform plan; write one with " + showCommand)
	errOtherText     = errors.New("this is neither a plan's JSON nor a failed plan's log; write the plan with " + showCommand)
	errUnitFailed    = errors.New("the log lines between the plans tell of a failed run, so a plan is missing; " +
		"write each root's plan to its own file with " + showCommand)
	errNoPlan     = errors.New("it holds no plan; write one with " + showCommand)
	errArchive    = errors.New("the archive is damaged or cut off; upload or write it again")
	errWrapped    = errors.New("only a zip or gzip is unpacked, two layers deep; give the output of " + showCommand + " itself")
	errLeaves     = errors.New("the path leaves the archive")
	errNotRegular = errors.New("this is a link or a special file, which is not followed; put the plan itself there")
)

func isAny(err error, targets ...error) bool {
	for _, target := range targets {
		if errors.Is(err, target) {
			return true
		}
	}
	return false
}
