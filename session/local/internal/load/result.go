package load

import (
	"github.com/stagelift/stagelift/session/local/internal/history"
	"github.com/stagelift/stagelift/session/local/internal/protocol"
	"github.com/stagelift/stagelift/session/local/internal/rowset"
)

func (j *Job) result() *protocol.Result {
	if len(j.reports) == 0 {
		return rowset.Status(protocol.KindCopy, "Copy executed with 0 files processed.")
	}
	set := rowset.New("file, status, rows_parsed:number, rows_loaded:number, error_limit:number, errors_seen:number," +
		"first_error, first_error_line:number, first_error_character:number, first_error_column_name")
	for _, r := range j.reports {
		if r.Status == history.Loaded && j.Options.set.Bool("RETURN_FAILED_ONLY") {
			continue
		}
		var limit any = r.ErrorLimit
		if r.Status == history.Skipped {
			limit = nil
		}
		e := r.FirstError
		set.Add(r.shown, r.Status, r.Parsed, r.Loaded, limit, r.ErrorsSeen,
			rowset.OrNull(e.Message), rowset.OrNull(e.Line), rowset.OrNull(e.Character), rowset.OrNull(e.Column))
	}
	return set.Result(protocol.KindCopy)
}

// Rows counts the rows that Run loaded.
func (j *Job) Rows() (n int64) {
	for _, r := range j.reports {
		n += r.Loaded
	}
	return n
}
