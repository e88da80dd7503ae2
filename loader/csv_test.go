package loader_test

import (
	"strings"
	"testing"

	"github.com/stagelift/stagelift/loader"
	"github.com/stagelift/stagelift/session"
)

func TestCSVFields(t *testing.T) {
	for kind, cases := range map[string]map[string]string{
		"VARCHAR": {
			"": `""`, "a": "a", `"a"`: `"""a"""`, "a\nb": "\"a\nb\"", " a": `" a"`, "a;=1": `"a;=1"`,
			"-1.50": "-1.50", "-1e-08": "-1e-08", "-1+A1": "'-1+A1", "=A1": "'=A1", "+49 30": "'+49 30", "@x": "'@x", "\t=A1": "\"'\t=A1\"",
		},
		"VARIANT": {`"Україна"`: "Україна", `"=A1"`: "'=A1", `""`: `""`, "7": "7", `{"a":1}`: `"{""a"":1}"`},
	} {
		for text, want := range cases {
			var out strings.Builder
			w := loader.NewCSV(&out, []session.Column{{Name: "A", Type: kind}, {Name: "=B"}})
			if err := w.Write(session.Row{Cells: []*string{&text, nil}}); err != nil || w.Flush() != nil || out.String() != "A,'=B\n"+want+",\n" {
				t.Errorf("the %s %q is written as %q (%v), want %q", kind, text, out.String(), err, want)
			}
		}
	}
}
