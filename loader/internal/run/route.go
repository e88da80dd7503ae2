package run

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/format"
	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/source"
	"github.com/stagelift/stagelift/loader/internal/sqlgen"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
	"github.com/stagelift/stagelift/session/sqlparse"
)

// maxStatement keeps a request under the 1 MB beyond which Snowflake cannot retry it.
const maxStatement = 900_000

// route is what, beside their shape, files must share to go in one statement.
type route struct {
	// force is set for files that Snowflake may remember, and must load all the same.
	force bool
	// filtered files have rows that must not reach the table; inPart ones have bad rows among those.
	filtered, inPart bool
}

// copying is one COPY, straight into the table or by way of a landing table.
type copying struct {
	sel     sqlgen.Select
	values  []sqlgen.Value
	sql     string
	landing *sqlgen.Landing
}

func (c *copying) statements() []string {
	switch {
	case c.landing == nil:
		return []string{c.sql}
	case c.sel.Where != "":
		return []string{c.sql, c.landing.Count, c.landing.Insert, c.landing.Clear}
	}
	return []string{c.sql, c.landing.Insert, c.landing.Clear}
}

func (p *Plan) routeOf(it *inspect.Item) route {
	j := p.Job
	again := p.mode == model.Append || j.Model.Reload && it.Status != source.New || j.View.Undone[it.Key]
	return route{force: again && j.View.Area != nil, filtered: it.Blank > 0 || p.rejected(it) > 0, inPart: p.rejected(it) > 0}
}

// planCopies returns the statements for one batch: one for each shape and route in it.
func (p *Plan) planCopies(items []*inspect.Item) ([]*copying, error) {
	in := map[*inspect.Item]bool{}
	for _, it := range items {
		in[it] = true
	}
	var copies []*copying
	for _, g := range p.Job.Set.Groups {
		var routes []route
		parts := map[route][]*inspect.Part{}
		for _, it := range inspect.Filter(g.Items, func(it *inspect.Item) bool { return in[it] }) {
			r := p.routeOf(it)
			if parts[r] == nil {
				routes = append(routes, r)
			}
			parts[r] = append(parts[r], it.Parts...)
		}
		for _, r := range routes {
			for queue := inspect.Batches(parts[r], maxFiles); len(queue) > 0; {
				some := queue[0]
				c, err := p.planCopy(p.Job.Select(g, some), r)
				if err != nil {
					return nil, err
				}
				if queue = queue[1:]; len(some) > 1 && slices.ContainsFunc(c.statements(), func(sql string) bool { return len(sql) > maxStatement }) {
					queue = slices.Insert(queue, 0, some[:len(some)/2], some[len(some)/2:])
				} else {
					copies = append(copies, c)
				}
			}
		}
	}
	return copies, nil
}

func (p *Plan) planCopy(sel sqlgen.Select, r route) (*copying, error) {
	c := &copying{sel: sel, values: sel.Values()}
	if len(c.values) == 0 {
		return nil, &session.Error{What: sel.Parts[0].Item.Path + " has none of the model's columns", Next: "check its header, or leave it out with --pattern"}
	}
	refused := cmp.Or(sel.Refused(), p.refusedClustering(sel))
	if sel.Where != "" {
		c.values = sel.Padded() // The filter may name any of them.
	}
	if p.lineage {
		c.values = append(c.values, sel.Lineage(sqlgen.Moment(p.at), r.inPart)...)
	}
	if refused == "" && !r.filtered {
		c.sql = sel.Copy(p.into.String(), c.values, r.force)
		return c, nil
	}
	conditions := []string{sel.Filter(!r.inPart)}
	if r.filtered {
		conditions = append(conditions, "NOT "+sel.Group.Blank())
	}
	if r.inPart {
		conditions = append(conditions, p.findings.GoodRows(p.Job, sel)...)
	}
	landing, err := sel.Land(p.into.String(), c.values, !r.inPart, conditions, p.landingTable)
	if !slices.Contains(p.landings, landing.Create) {
		if p.landings = append(p.landings, landing.Create); len(p.landings) == 1 {
			p.explainLanding(refused)
		}
	}
	c.sql, c.landing = landing.Copy, &landing
	return c, err
}

// refusedClustering names a clustering key that a COPY of CSV would have to compute, and may not.
func (p *Plan) refusedClustering(sel sqlgen.Select) string {
	key := strings.TrimPrefix(p.Job.Table.ClusterBy, "LINEAR")
	if key == "" || sel.Group.Shape.Kind != format.CSV {
		return ""
	}
	if e, err := sqlparse.ParseExpr("CONCAT" + key); err == nil && sqlparse.RefusedInCopy(e) == "" {
		return ""
	}
	return "the table's clustering key " + key
}

func (p *Plan) explainLanding(refused string) {
	if refused != "" {
		p.warn("a COPY does not allow %s, so the rows go through a temporary landing table, in the same transaction", refused)
	}
	if !p.lineage && p.mode != model.Overwrite {
		p.warn("rows that come through a landing table leave no load history, and the table has no lineage: only this machine will know that these files are loaded")
	}
}

func (p *Plan) landingTable(definition string) (string, error) {
	if p.landingNames[definition] == "" {
		name, err := p.Job.Scratch.Name("LANDING")
		if err != nil {
			return "", err
		}
		if p.landingNames == nil {
			p.landingNames = map[string]string{}
		}
		p.landingNames[definition] = name.String()
	}
	return p.landingNames[definition], nil
}
