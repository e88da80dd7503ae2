//go:build cgo

package local_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

// largeRows lines of writeLarge are enough text to be read on several threads.
const largeRows = 90_000

// writeLarge writes the numbers from 1, each with padding, and an x in place of those that are bad.
func (w *world) writeLarge(name string, bad func(n int) bool) {
	var file strings.Builder
	for n := 1; n <= largeRows; n++ {
		value := strconv.Itoa(n)
		if bad(n) {
			value = "x"
		}
		fmt.Fprintf(&file, "%s,%200d\n", value, n)
	}
	w.write(name, file.String())
}

func TestALargeCopyKeepsEachRowOnce(t *testing.T) {
	w := newWorld(t)
	w.writeLarge("a.csv", func(int) bool { return false })
	c := w.signInToStage()
	const tally = "SELECT COUNT(*), COUNT(DISTINCT n), MAX(n) FROM t"
	c.run("BEGIN")
	c.run("COPY INTO t FROM (SELECT IFF($1::INT = METADATA$FILE_ROW_NUMBER, $1, NULL) FROM @st)")
	c.refused("SELECT (n || 'x')::INT FROM t", "is not recognized") // The COPY is repeated after this.
	c.want(tally, "90000 | 90000 | 90000")
	c.run("INSERT OVERWRITE INTO t SELECT n + 1 FROM t")
	c.run("COMMIT")
	c.want(tally, "90000 | 90000 | 90001")

	// The result goes to its chunks in several steps, and in the file's order.
	lines := strings.Split(c.run("SELECT $1 FROM @st"), "\n")
	if len(lines) != largeRows {
		t.Fatalf("got %d rows, want %d", len(lines), largeRows)
	}
	for i, line := range lines {
		if line != strconv.Itoa(i+1) {
			t.Fatalf("row %d is %s", i+1, line)
		}
	}
	c.want("WITH a AS (SELECT $1 AS n FROM @st) SELECT COUNT(*) FROM a x JOIN a y ON x.n = y.n", "90000")
}

func TestALargeCopyNamesItsFirstBadRow(t *testing.T) {
	w := newWorld(t)
	w.writeLarge("a.csv", func(n int) bool { return n == 2048 || n > 2048 && n%2048 == 1 })
	c := w.signInToStage()
	// Given such a list as it stands, DuckDB would make a join, after which it keeps no order.
	const load = "COPY INTO t FROM (SELECT IFF($1 IN ('a', 'b', 'c', 'd', 'e', 'f', NULL), NULL, $1) FROM @st)"
	for range 5 {
		c.refused(load, "line 2048,")
		c.contains(load+" ON_ERROR = SKIP_FILE", "LOAD_FAILED | 90000 | 0 | 1 | 44 | Numeric value 'x' is not recognized | 2048 |")
	}
}

func TestAFileNameGivesTheSameValueInAnyBatch(t *testing.T) {
	w := newWorld(t)
	w.write("n12.csv", "a\n")
	w.write("n34.csv", "b\n")
	c := w.signInToStage()
	c.run("CREATE TABLE names (s TEXT)")
	const load = `COPY INTO names FROM (SELECT NVL(REGEXP_SUBSTR(METADATA$FILENAME, '([0-9]+)[.]csv', 1, 1, 'e'), 0)::TEXT FROM @st) FORCE = TRUE`
	c.run(load + " FILES = ('n12.csv')")
	c.run(load)
	c.want("SELECT s, COUNT(*) FROM names GROUP BY s ORDER BY s", "12.00000 | 2\n34.00000 | 1")
}
