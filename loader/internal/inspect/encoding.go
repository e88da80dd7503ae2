package inspect

import (
	"context"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/stagelift/stagelift/loader/internal/charset"
	"github.com/stagelift/stagelift/loader/internal/format"
	"github.com/stagelift/stagelift/session"
)

// findUTF8 gives a fault to each file that is to be read in another encoding, although it has
// characters beyond ASCII and all of it is valid UTF-8. No COPY would fail at such a file.
func (s *Set) findUTF8(ctx context.Context, g *Group) error {
	cs, err := charset.Lookup(g.Shape.Encoding)
	if err != nil {
		return nil //nolint:nilerr // Only the user's own options can name an encoding that is not known here.
	}
	if cs.Snowflake == "UTF8" || cs.Wide() || g.Shape.Custom != "" {
		return nil
	}
	// One run of high bytes from each file clears nearly all that are not UTF-8, without a failed statement for each.
	likely := map[*Item]bool{}
	err = s.Scan(ctx, g.Items, scanParts, func(parts []*Part) error {
		rows, err := s.Rows(ctx, parts, format.LineOptions("ISO88591", g.Shape.End()), s.Area.KeySQL()+" AS F, REGEXP_SUBSTR($1, "+session.Literal("[\u0080-\u00ff]+")+") AS H")
		if err != nil {
			return err
		}
		return s.PerPart(ctx, "SELECT F, MIN(H) FROM ("+rows+") GROUP BY F", parts, func(p *Part, r session.Row) {
			if high, err := charmap.ISO8859_1.NewEncoder().String(r.Text(1)); err == nil && high != "" && utf8.ValidString(high) {
				likely[p.Item] = true
			}
		})
	})
	if err != nil {
		return err
	}
	suspects := Filter(g.Items, func(it *Item) bool { return likely[it] && it.Fault == nil })
	err = s.Scan(ctx, suspects, scanParts, func(parts []*Part) error {
		rows, err := s.Rows(ctx, parts, format.LineOptions("UTF8", g.Shape.End()), "LENGTH($1) AS N")
		if err != nil {
			return err
		}
		return s.Session.Exec(ctx, "SELECT MAX(N) FROM ("+rows+")")
	})
	for _, it := range suspects {
		if it.Fault == nil {
			it.Fault = format.IsUTF8(cs.Snowflake)
		} else { // It does not read as UTF-8, so the named encoding stands.
			it.Fault = nil
		}
	}
	return err
}
