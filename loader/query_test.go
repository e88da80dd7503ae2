//go:build cgo

package loader_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stagelift/stagelift/loader"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

func (r *rig) answers(d *loader.Dataset, q loader.Query, most int, want string, more bool) {
	r.t.Helper()
	a, err := d.Ask(r.t.Context(), q, most)
	if err != nil {
		r.t.Errorf("%s: %v", q.SQL, err)
	} else if got := rowsText(a.Rows); got != want || a.More != more {
		r.t.Errorf("%s gives %q (more: %v), want %q (%v)", q.SQL, got, a.More, want, more)
	}
}

func (r *rig) exploring(m model.Model) *loader.Dataset {
	r.t.Helper()
	m.Table = ""
	d, err := r.ExploreFiles(r.t.Context(), loader.Request{Model: m}, nil)
	r.must(err)
	return d
}

func TestExploreTakesAnyOneQuery(t *testing.T) {
	bothWays(t, func(r *rig, m model.Model) {
		r.write("a.csv", "n,Country,call\n1,DE,x\n2,FR,y\n", "b.csv", "Country,n,call\nDE,10,z\nDE,,z\n")
		d := r.exploring(m)
		for sql, want := range map[string]string{
			"select country, count(*) from files group by 1 order by 1":                                           "DE|3\nFR|1",
			"-- with a comment\n/* ; */ select sum(n) from files; -- done":                                        "13",
			"/* c */ with big (v) as (select n from files where n > 1), b as (select 1) select sum(v) from big;;": "12",
			"(select min(n) from files) union all (select min(n) from files)":                                     "1\n1",
			"select max(call), ';' from files -- limit":                                                           "z|;",
			"select n from files order by n limit 1":                                                              "1",
		} {
			r.answers(d, loader.Query{SQL: sql}, 10, want, false)
		}
		r.answers(d, loader.Query{SQL: "select n from files order by n"}, 2, "1\n2", true)
		r.answers(d, loader.Query{SQL: "select n from files order by n limit 3"}, 2, "1\n2", true)
		sorted := loader.Query{SQL: "with a as (select n from files) select n, n from a -- all", SortBy: 2, Descending: true}
		r.answers(d, sorted, 1, "10|10", true)
		var rows []session.Row
		r.must(d.Each(t.Context(), sorted, func(row session.Row) error { rows = append(rows, row); return nil }))
		if got := rowsText(rows); got != "10|10\n2|2\n1|1\n∅|∅" || r.tables() != "" || len(d.Notes) > 0 {
			t.Errorf("rows %q, tables %q, notes %q", got, r.tables(), d.Notes)
		}
	})
}

func TestExploreCoversLoadedFilesAndSaysWhatItLacks(t *testing.T) {
	bothWays(t, func(r *rig, m model.Model) {
		r.write("a.csv", "n,v\n1,5\n")
		r.load(m, "ok", 1)
		for _, want := range []string{"1|5", "3|5"} { // With nothing new, and then with a new file.
			job, err := r.Open(t.Context(), loader.Request{Model: m}, nil)
			r.must(err)
			d, err := job.Explore(t.Context(), nil)
			r.must(err)
			r.answers(d, loader.Query{SQL: "select sum(n), sum(v) from files"}, 1, want, false)
			if want == "3|5" {
				r.says(d.Notes, "read as NULL: 1 in V", "left out as unreadable: c.csv.gz")
			}
			r.write("b.csv", "n,v\n2,many\n", "c.csv.gz", "\x1f\x8b\x08 damaged")
		}
		d, err := r.ExploreTable(t.Context(), m.Table)
		r.must(err)
		r.answers(d, loader.Query{SQL: "select f.n, t.v from files f, " + d.Table + " t"}, 1, "1|5", false)
	})
}

func TestExploreRefusesWritesAndPlacesErrors(t *testing.T) {
	r := newRig(t)
	r.write("a.csv", "n\n1\n")
	r.sql("CREATE TABLE keep AS SELECT 1 AS n")
	d := r.exploring(model.Model{Source: "@LANDING"})
	for sql, want := range map[string]string{
		"delete from keep":                                    "1:1 line 1, column 1: a SELECT is expected",
		"select 1; drop table keep":                           "1:9 line 1, column 9: only one statement",
		"with a as (select 1) delete from keep":               "1:22",
		"with p as procedure() $$x$$ call p()":                "1:8",
		"select system$cancel_all_queries(1)":                 "1:8",
		"select s.nextval":                                    "1:10",
		"select 1) union (select 2":                           "1:9",
		"select (1":                                           "1:8",
		"select 'a":                                           "1:10",
		"with":                                                "1:5",
		"with files as (select 1) select 1":                   "1:6",
		"select 'é', nope from files":                         "1:13 line 1, column 13: invalid identifier 'NOPE'",
		"with a as (select nope from files)\nselect * from a": "1:19",
		"select n\n  from files where where":                  "2:20 line 2, column 20: syntax error, unexpected 'where'",
		"select n from files where n = ;":                     "1:30 line 1, column 30: the query ends too soon",
	} {
		_, err := d.Ask(t.Context(), loader.Query{SQL: sql}, 10)
		if at, ok := errors.AsType[*loader.QueryError](err); !ok {
			t.Errorf("%s: no place in %v", sql, err)
		} else if got := fmt.Sprintf("%d:%d %s", at.Line, at.Column, at); len(got) < len(want) || got[:len(want)] != want {
			t.Errorf("%s: got %q, want %q", sql, got, want)
		}
	}
	r.want("SELECT n FROM keep", "1")
}

func TestExploreNamesFilesAndGuessesWhatWasMeant(t *testing.T) {
	bothWays(t, func(r *rig, m model.Model) {
		r.write("a.jsonl", `{"Customer Name":"Ada","user":{"geo":{"country":"DE"}}}`+"\n", "b.jsonl", `{"Customer Name":"Bo"}`+"\n")
		d := r.exploring(m)
		r.answers(d, loader.Query{SQL: "select right(_source_file, 7), customer_name from files order by 1"}, 9, "a.jsonl|Ada\nb.jsonl|Bo", false)
		r.answers(d, loader.Query{SQL: "select * from files where user is null"}, 9, "Bo|∅", false)
		for name, want := range map[string]string{
			"user.geo.country": "write user:geo.country", "files.user.geo": "write files.user:geo", `"Customer Name"`: "did you mean customer_name?",
			"custmer_name": "did you mean customer_name?", `"Ada"`: "'Ada'", "nope": "correct the query",
		} {
			_, err := d.Ask(t.Context(), loader.Query{SQL: "select " + name + " from files"}, 1)
			if err == nil || !strings.Contains(session.Explain(err).Next, want) {
				t.Errorf("%s gives %#v, want %q", name, err, want)
			}
		}
	})
}

func TestExploreSaysThatThereAreNoDataFiles(t *testing.T) {
	bothWays(t, func(r *rig, m model.Model) {
		r.write("photo.jpg", "\xff\xd8\xff\xe0\x00\x10JFIF\x00\x01\x01\x00\x00\x01")
		if _, err := r.ExploreFiles(t.Context(), loader.Request{Model: m}, nil); err == nil || !strings.Contains(err.Error(), "no data files") {
			t.Errorf("got %v", err)
		}
	})
}
