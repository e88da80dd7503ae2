package diagnose

import (
	"testing"

	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/source"
)

func TestAFileBeyondTheEndOfTheListIsStillBad(t *testing.T) {
	c := &checker{found: &Findings{Bad: map[string]int64{}}, rows: MaxRows}
	row := &badRow{part: &inspect.Part{Item: &inspect.Item{File: source.File{Path: "a.csv"}}}, ragged: true}
	if err := c.report(t.Context(), &inspect.Group{}, nil, []*badRow{row}); err != nil {
		t.Fatal(err)
	}
	if _, bad := c.found.Bad["a.csv"]; !bad || !c.found.More {
		t.Errorf("got %+v", c.found)
	}
}
