package sqlparse

import (
	"slices"
	"testing"
)

func TestLex(t *testing.T) {
	for sql, want := range map[string][]string{
		`a$1."b""c" -- note`:                    {"A$1", ".", `b"c`},
		`'it''s \'\\ \d \x41\101\u00e9\n'`:      {"it's '\\ d AAé\n"},
		`'\ud83d\ude00 \ud83d\u0041'`:           {"😀 \ufffdA"},
		"$$a\\n'$$ /* ; */ t.$12":               {`a\n'`, "T", ".", "$12"},
		"1.5e-3 .5 1e x::y||z":                  {"1.5e-3", ".5", "1", "E", "X", "::", "Y", "||", "Z"},
		`(@db."my stage"/a--b/c=1.csv) // note`: {"(", `@db."my stage"/a--b/c=1.csv`, ")"},
		"put file:///tmp/a*.csv @~;":            {"PUT", "file:///tmp/a*.csv", "@~", ";"},
	} {
		tokens, err := Lex(sql)
		var got []string
		for _, token := range tokens {
			got = append(got, token.Value)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("Lex(%q) = %q, %v; want %q", sql, got, err, want)
		}
	}
}

func TestSplit(t *testing.T) {
	got, err := Split("merge ';' /* ; */ x;; -- ;\n call $$;$$; -- the end")
	if want := []string{"merge ';' /* ; */ x", "call $$;$$"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	for _, unclosed := range []string{"'a", `'a\'`, `"a`, "$$a", "/* a", `@"a`} {
		if _, err := Split(unclosed); err == nil {
			t.Errorf("Split(%q) took unclosed text", unclosed)
		}
	}
}

func TestReserved(t *testing.T) {
	for name, want := range map[string]bool{"order": true, "LEFT": true, "current_date": true, "_": true, "issue": true, "date": false, "id": false} {
		if Reserved(name) != want {
			t.Errorf("Reserved(%q) = %t", name, !want)
		}
	}
}

func TestRefusedInCopy(t *testing.T) {
	for sql, want := range map[string]string{
		`IFF(TRIM($1) NOT IN ('', 'NA') AND $2 IS NULL, $1:"a"[0]::INT, -5)`: "",
		"CURRENT_TIMESTAMP || METADATA$FILENAME":                             "",
		"TRIM(upper(lower($1)))":                                             "UPPER",
		"CASE WHEN $1 = 'a' THEN $2 * 2 END":                                 "*",
		"$1 REGEXP 'a'":                                                      "RLIKE",
		"TRY_TO_DATE($1, 'YYYY')":                                            "TRY_TO_DATE",
		"(SELECT 1)":                                                         "SELECT",
	} {
		e, err := ParseExpr(sql)
		if got := RefusedInCopy(e); err != nil || got != want {
			t.Errorf("RefusedInCopy(%s) = %q, %v; want %q", sql, got, err, want)
		}
	}
}
