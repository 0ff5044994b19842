package bot

import (
	"errors"
	"strings"
)

// binaryRefusal is how package plan's error for a binary saved plan starts. It exports no value to compare with.
const binaryRefusal = "this is a binary plan file;"

// withoutBinaries takes the binary saved plans out of an artifact's errors, and returns where they are.
func withoutBinaries(err error) (origins []string, rest error) {
	if err == nil {
		return nil, nil
	}
	joined, ok := err.(interface{ Unwrap() []error }) // Only this level is taken apart.
	if !ok {
		if cause := errors.Unwrap(err); cause != nil && strings.HasPrefix(cause.Error(), binaryRefusal) {
			return []string{strings.TrimSuffix(err.Error(), ": "+cause.Error())}, nil
		}
		return nil, err
	}
	for _, part := range joined.Unwrap() {
		more, other := withoutBinaries(part)
		origins, rest = append(origins, more...), errors.Join(rest, other)
	}
	return origins, rest
}
