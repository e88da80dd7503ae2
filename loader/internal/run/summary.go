package run

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/format"
	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/source"
	"github.com/stagelift/stagelift/loader/internal/words"
	"github.com/stagelift/stagelift/loader/model"
)

// summarise says what the load does, and what the user must agree to.
func (p *Plan) summarise() {
	j, table := p.Job, p.Job.Table
	files := fmt.Sprintf("%s (%s)", words.Count(len(p.Items), "file"), words.Bytes(inspect.Size(p.Items)))
	var consent, held []string
	var rows int64
	for _, it := range p.Items {
		if it.Rows > 0 || it.Status == source.Loaded {
			held, rows = append(held, it.Path), rows+it.Rows
		}
	}
	switch all := len(j.Belonging()); {
	case p.Stops != nil && all > 1:
		p.Summary = fmt.Sprintf("The load into %s will stop at %s, and load none of its %s.", table.Name, j.Broken()[0].Path, words.Count(all, "file"))
	case p.Stops != nil:
		p.Summary = fmt.Sprintf("The load into %s will stop at %s, and load nothing.", table.Name, j.Broken()[0].Path)
	case len(p.Items) == 0 && len(j.Broken()) > 0:
		p.Summary = "No file can be loaded into " + table.Name.String() + "."
	case len(p.Items) == 0:
		p.Summary = "Nothing new for " + table.Name.String() + "."
	case p.mode == model.Overwrite && table.Exists:
		p.Summary = fmt.Sprintf("Replace the %s of %s with %s.", words.Count(table.Rows, "row"), table.Name, files)
		if table.Rows > 0 {
			consent = append(consent, fmt.Sprintf("replaces the %s of %s", words.Count(table.Rows, "row"), table.Name))
		}
	case !table.Exists:
		p.Summary = fmt.Sprintf("Load %s into the new table %s.", files, table.Name)
	case p.mode == model.Append:
		if p.Summary = fmt.Sprintf("Append %s to %s.", files, table.Name); len(held) > 0 {
			consent = append(consent, "doubles the rows of files that are already loaded: "+words.List(held))
		}
	default:
		if p.Summary = fmt.Sprintf("Load %s into %s.", files, table.Name); len(held) > 0 {
			consent = append(consent, fmt.Sprintf("replaces the %s that came from %s", words.Count(rows, "row"), words.List(held)))
		}
	}
	if j.Loaded == 1 {
		p.Summary += " 1 file is already loaded."
	} else if j.Loaded > 1 {
		p.Summary += " " + words.Count(j.Loaded, "file") + " are already loaded."
	}
	if j.Model.Purge && len(p.Items) > 0 {
		consent = append(consent, "deletes the source files once they are loaded")
	}
	if len(consent) > 0 && p.Stops == nil {
		p.Consent = "This " + strings.Join(consent, ", and ") + "." + p.finality()
	}
	p.adviseOnCost()
}

// finality ends the question about a run that undo would refuse.
func (p *Plan) finality() string {
	table, overwrites := p.Job.Table, p.mode == model.Overwrite
	if p.irreversible != "" || !overwrites && !p.lineage || overwrites && table.Exists && table.RetentionDays == 0 {
		return " It cannot be undone."
	}
	return ""
}

func (p *Plan) summariseQuery() {
	table := p.Job.Table
	switch rows := words.Count(table.Rows, "row"); {
	case !table.Exists:
		p.Summary = fmt.Sprintf("Build the new table %s from the query.", table.Name)
	case p.mode == model.Overwrite:
		if p.Summary = fmt.Sprintf("Replace the %s of %s with those of the query.", rows, table.Name); table.Rows > 0 {
			p.Consent = fmt.Sprintf("This replaces the %s of %s.", rows, table.Name) + p.finality()
		}
	case len(p.Job.Model.Query.UniqueKey) > 0:
		p.Summary = fmt.Sprintf("Add the query's rows to %s, in place of those with the same %s.", table.Name, words.List(p.Job.Model.Query.UniqueKey))
	default:
		p.Summary = fmt.Sprintf("Add the query's rows to %s.", table.Name)
	}
}

// adviseOnCost warns of files that keep a warehouse busy with little.
func (p *Plan) adviseOnCost() {
	if len(p.Items) == 0 {
		return
	}
	total := inspect.Size(p.Items)
	if average := total / int64(len(p.Items)); len(p.Items) >= 1000 && average < 1<<20 {
		p.warn("%s of about %s each: most of the warehouse's time goes on opening tiny files; 100 to 250 MB a file is cheapest", words.Count(len(p.Items), "file"), words.Bytes(average))
	}
	largest := slices.MaxFunc(p.Items, func(a, b *inspect.Item) int {
		return cmp.Compare(a.Size/int64(len(a.Parts)), b.Size/int64(len(b.Parts)))
	})
	if slots := int64(p.Warehouse.slots()); len(largest.Parts) == 1 && largest.Size > 1<<30 && largest.Size > 2*total/slots && largest.Shape.Kind != format.Parquet {
		p.warn("%s is one huge file (%s): one of the warehouse's %d load slots reads it while the others idle; split it, or use a smaller warehouse", largest.Path, words.Bytes(largest.Size), slots)
	}
}
