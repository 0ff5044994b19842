package finding

// Fix mends a finding. Its edits are right only together.
type Fix struct {
	Title string
	Edits []Edit
	// Patch is the edits as a unified diff, set by checks.Run.
	Patch string
}

// Edit replaces the bytes [Start, End) of a file in the head. An edit at 0 of a missing file creates it.
// Text is written with \n, and takes on the file's line ends when it is applied.
type Edit struct {
	File       string
	Start, End int
	Text       string
}
