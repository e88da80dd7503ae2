package diagnose

import (
	"strings"

	"github.com/stagelift/stagelift/loader/internal/job"
	"github.com/stagelift/stagelift/loader/internal/source"
	"github.com/stagelift/stagelift/loader/internal/words"
)

// Unchecked says in a sentence which data files a check of the job does not read, and is empty if it reads all.
func Unchecked(j *job.Job) string {
	read := map[string]bool{}
	for _, it := range j.Belonging() {
		read[it.Path] = true
	}
	counts := map[source.Status]int{}
	for _, f := range j.View.Files {
		switch {
		case read[f.Path]:
		case f.Status == source.Failed && f.Rows == 0:
			counts[source.New]++
		default:
			counts[f.Status]++
		}
	}
	var parts []string
	for _, kind := range []struct {
		status source.Status
		text   string
	}{
		{source.Failed, "in the table only in part (--reload checks that too)"},
		{source.Changed, "changed since loading (--reload checks that too)"},
		{source.Removed, "whose rows were deleted"},
		{source.Unknown, "of unknown status"},
		{source.New, "that the load leaves out"},
		{source.Loaded, "already loaded"},
	} {
		if n := counts[kind.status]; n > 0 {
			parts = append(parts, words.Count(n, "file")+" "+kind.text)
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "Not checked: " + strings.Join(parts, "; ") + "."
}
