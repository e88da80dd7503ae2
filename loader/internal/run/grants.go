package run

import (
	"context"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/session"
)

// grant is one privilege on a table, spelled around the table's name.
type grant struct{ before, after string }

func readGrants(ctx context.Context, s *session.Session, table session.Name) ([]grant, error) {
	res, err := s.Query(ctx, "SHOW GRANTS ON TABLE "+table.String())
	if err != nil {
		return nil, err
	}
	var grants []grant
	for _, r := range res.Rows {
		kind, grantee := strings.ReplaceAll(r.Get("granted_to"), "_", " "), session.Ident(r.Get("grantee_name"))
		if name, err := session.ParseName(r.Get("grantee_name")); err == nil && (name.Schema != "" && kind != "ROLE" || strings.HasPrefix(r.Get("grantee_name"), `"`)) {
			grantee = name.String()
		}
		g := grant{"GRANT " + r.Get("privilege") + " ON TABLE ", " TO " + kind + " " + grantee}
		if strings.EqualFold(r.Get("grant_option"), "true") {
			g.after += " WITH GRANT OPTION"
		}
		if r.Get("privilege") != "OWNERSHIP" {
			grants = append(grants, g)
		}
	}
	return grants, nil
}

func (p *Plan) copyGrants(ctx context.Context) (int, error) {
	wanted, err := readGrants(ctx, p.Job.Session, p.Job.Table.Name)
	if err != nil {
		return 0, err
	}
	have, err := readGrants(ctx, p.Job.Session, p.into)
	for _, g := range wanted {
		if err == nil && !slices.Contains(have, g) {
			err = p.write(ctx, g.before+p.into.String()+g.after)
		}
	}
	return len(wanted), err
}
