package job

import (
	"strings"

	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/problem"
	"github.com/stagelift/stagelift/loader/model"
)

// OtherEncoding is the cause of a file that is not in the load's encoding.
const OtherEncoding = "another encoding"

// FaultProblem describes a file that cannot be read to its end.
func (j *Job) FaultProblem(it *inspect.Item) problem.Problem {
	p := problem.Problem{File: it.Path, Message: it.Fault.What, Cause: "unreadable file", Next: it.Fault.Next}
	for hint, cause := range map[string]string{"--encoding": OtherEncoding, "--quote": "a stray quote", "again": "damaged file"} {
		if strings.Contains(p.Next, hint) {
			p.Cause = cause
		}
	}
	if line := it.Fault.Line; line > 0 {
		p.Line = &line
	}
	if it.Fault.BadBytes || it.Fault.UTF8 {
		p.Next = j.encodingAdvice(it)
	}
	return p
}

// encodingAdvice keeps another encoding away from the files that read well as they are.
func (j *Job) encodingAdvice(it *inspect.Item) string {
	alike, others := []string{it.Path}, false
	for _, other := range j.Set.Items {
		switch {
		case other.Path == it.Path || other.Stray != "":
		case other.Fault == nil:
			others = true
		case other.Fault.BadBytes == it.Fault.BadBytes && other.Fault.UTF8 == it.Fault.UTF8 && len(alike) <= mostNamed:
			alike = append(alike, other.Path)
		}
	}
	flag := "--encoding windows-1252 (or iso-8859-1, utf-16le, …: whichever it is in)"
	if it.Fault.UTF8 {
		flag = "--encoding utf-8"
	}
	switch {
	case !others || j.Model.Format.Options != "":
		return it.Fault.Next
	case j.Model.Mode == model.Overwrite: // With a pattern it would replace the table by these files alone.
		return "an overwrite reads all files in one encoding, so save them in one, and name it with " + flag
	case len(alike) > mostNamed && j.Model.Mode != model.Append:
		return "load the files that read well with --on-error skip-file, and then the rest with " + flag
	}
	return "the other files read well, so load apart from them, with " + patternFlag(PatternOf(alike)) + " " + flag
}

// Unreadable returns an error about the files that cannot be read to their end, or nil.
func (j *Job) Unreadable() error {
	var report problem.Report
	for _, it := range j.Set.Items {
		if it.Fault == nil {
			continue
		}
		p := problem.Problem{File: it.Path} // Only the first is spelled out.
		if len(report.Problems) == 0 {
			p = j.FaultProblem(it)
		}
		report.Problems = append(report.Problems, p)
	}
	return report.Err()
}
