package model

import (
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // Zone names must be checked on machines that have no zone files too.

	"github.com/stagelift/stagelift/loader/internal/charset"
	"github.com/stagelift/stagelift/loader/internal/coltype"
	"github.com/stagelift/stagelift/loader/internal/spelling"
	"github.com/stagelift/stagelift/session"
)

// MaxColumns is the most columns that a model, or a file, may have.
const MaxColumns = 5000

// fault is a wrong setting, with the YAML path that leads to it.
type fault struct{ key, what, next string }

// Validate reports the first setting that is wrong in itself, whatever the files hold.
func (m Model) Validate() error {
	if f := m.fault(); f != nil {
		return &session.Error{What: f.what, Next: f.next, Usage: true}
	}
	return nil
}

// choices are the values of the keys that take one of a few words.
var choices = map[string][]string{
	"mode":               {Incremental, Append, Overwrite},
	"on_error":           {Abort, SkipFile, SkipRow},
	"new_columns":        {"stop", "add", "ignore"},
	"unknown":            {"skip", "load"},
	"date_order":         {"dmy", "mdy"},
	"stage.encryption":   {"NONE", "AWS_CSE", "AWS_SSE_S3", "AWS_SSE_KMS", "AZURE_CSE", "GCS_SSE_KMS"},
	"format.type":        {"csv", "tsv", "json", "jsonl", "ndjson", "parquet", "avro", "orc", "xml", "xlsx"},
	"format.line_ending": {"lf", "crlf", "cr"},
	"format.quote":       {`"`, "'", "none"},
	"format.decimal":     {".", ","},
	"columns.decimal":    {".", ",", "auto"},
	"columns.thousands":  {",", ".", " ", "'"},
}

// Choices returns the values that a key such as "mode" or "format.type" takes, or nil if it is not one of a few words.
func Choices(key string) []string { return slices.Clone(choices[key]) }

func oneOf(key, value string) *fault {
	allowed := choices[key]
	key = strings.TrimPrefix(key, "columns.") // A column's fault gets its place later.
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	return &fault{key, fmt.Sprintf("%s cannot be %q", key, value), "use one of: " + strings.Join(allowed, "  ")}
}

func when(wrong bool, key, what, next string) *fault {
	if !wrong {
		return nil
	}
	return &fault{key, what, next}
}

func failed(key string, err error, next string) *fault {
	if err == nil {
		return nil
	}
	return &fault{key, key + ": " + err.Error(), next}
}

func first(faults ...*fault) *fault {
	if i := slices.IndexFunc(faults, func(f *fault) bool { return f != nil }); i >= 0 {
		return faults[i]
	}
	return nil
}

func name(key, text string) *fault {
	if _, err := session.ParseName(text); text != "" && err != nil {
		return failed(key, err, session.Explain(err).Next)
	}
	return nil
}

func day(key, text string) *fault {
	_, err := time.Parse(time.DateOnly, text)
	return when(text != "" && err != nil, key, fmt.Sprintf("%s %q is not a date", key, text), "write it as YYYY-MM-DD")
}

func (m Model) fault() *fault {
	_, validPattern := m.Matcher()
	_, zoneErr := time.LoadLocation(m.Timezone)
	ranged := m.From != "" || m.To != ""
	return first(
		name("table", m.Table), name("stage.name", m.Stage.Name), name("stage.integration", m.Stage.Integration),
		oneOf("mode", m.Mode),
		oneOf("on_error", m.OnError),
		oneOf("new_columns", m.NewColumns),
		oneOf("unknown", m.Unknown),
		oneOf("date_order", m.DateOrder),
		oneOf("stage.encryption", strings.ToUpper(m.Stage.Encryption)),
		when(!validPattern, "pattern", fmt.Sprintf("pattern %q is not a glob or a regular expression", m.Pattern), "use *, ?, **, [abc] and {a,b}, or start it with "+RegexPrefix),
		when(zoneErr != nil || m.Timezone == "Local", "timezone", fmt.Sprintf("time zone %q is unknown", m.Timezone), "use a name such as UTC or Europe/Berlin"),
		day("from", m.From), day("to", m.To),
		when(m.To != "" && m.From > m.To, "from", fmt.Sprintf("--from %s is after --to %s", m.From, m.To), "swap the two dates"),
		when(m.Mode == Overwrite && ranged, "mode", "an overwrite with a date range would replace the table by a part of its files",
			"to replace only those days, use --reload with --from and --to"),
		when(m.Mode == Overwrite && m.OnError != "" && m.OnError != Abort, "on_error", "an overwrite never swaps in a part, so it cannot skip files or rows",
			"mend the files or the model (`stagelift check` lists every bad row), and leave out --on-error"),
		when(m.Reload && m.Mode != "" && m.Mode != Incremental, "reload", "--reload belongs to incremental loads, not to "+m.Mode, "leave out one of the two"),
		m.Format.fault(), m.columnFault(), m.Hooks.fault(), m.queryFault(),
	)
}

func (f Format) fault() *fault {
	_, encodingErr := charset.Lookup(f.Encoding)
	single := func(text string) bool { return text == "" || strings.EqualFold(text, "none") || len(text) == 1 }
	return first(
		oneOf("format.type", strings.ToLower(f.Type)),
		oneOf("format.line_ending", f.LineEnding),
		oneOf("format.quote", strings.ToLower(f.Quote)),
		oneOf("format.decimal", f.Decimal),
		failed("format.encoding", encodingErr, "use a name such as utf-8, utf-16le, windows-1252, iso-8859-1 or shift_jis"),
		when(len(f.Delimiter) > 20 || strings.ContainsAny(f.Delimiter, "\r\n\""), "format.delimiter",
			fmt.Sprintf("%q cannot be a delimiter", f.Delimiter), "give up to 20 characters, tab or none"),
		when(!single(f.Escape), "format.escape", fmt.Sprintf("%q cannot be an escape", f.Escape), "give one character, or none"),
		when(f.SkipLines != nil && *f.SkipLines < 0, "format.skip_lines", "skip_lines cannot be negative", "give the number of lines above the header"),
	)
}

func (m Model) columnFault() *fault {
	if len(m.Columns) > MaxColumns {
		return &fault{"columns", fmt.Sprintf("a model may have at most %d columns", MaxColumns), "keep some of them together in a VARIANT column"}
	}
	seen := map[string]bool{}
	for i, c := range m.Columns {
		f := first(c.fault(), when(seen[c.Stored()], "name", "an earlier column has the same name", "give each column its own name"))
		if f != nil {
			return &fault{fmt.Sprintf("columns[%d].%s", i, f.key), fmt.Sprintf("column %s: %s", c.Name, f.what), f.next}
		}
		seen[c.Stored()] = true
	}
	return nil
}

// Stored returns the column's name as Snowflake stores it: a plain word is
// folded to upper case, and a name in double quotes or with other characters is kept.
func (c Column) Stored() string {
	if n, err := session.ParseName(c.Name); err == nil && n.Schema == "" {
		return n.Object
	}
	return c.Name
}

func (c Column) fault() *fault {
	origins := 0
	for _, given := range []bool{len(c.From) > 0, c.FromPath != "", c.Expr != ""} {
		if given {
			origins++
		}
	}
	_, pathErr := spelling.Path(c.Path)
	return first(
		when(c.Name == "", "type", "it has no name", "add name: NAME"),
		when(origins > 1, "name", "it has more than one of from, from_path and expr", "keep one of them"),
		when(c.Path != "" && len(c.From) == 0, "path", "path needs from", "name the nested file column with from"),
		failed("path", pathErr, `write it like address.lines[0], with "quotes" around a key that has other characters`),
		oneOf("columns.decimal", c.Decimal),
		oneOf("columns.thousands", c.Thousands),
		when(c.Thousands != "" && (c.Thousands == c.Decimal || c.Thousands == "." && c.Decimal == ""), "thousands",
			"the thousands mark is also the decimal mark", "set decimal to the other one"),
		c.typeFault(),
	)
}

func (c Column) typeFault() *fault {
	if c.Type == "" {
		return nil
	}
	t, err := coltype.Parse(c.Type)
	if err != nil {
		return failed("type", err, "use NUMBER(p,s), FLOAT, VARCHAR, BOOLEAN, DATE, TIME, TIMESTAMP_NTZ, TIMESTAMP_TZ, BINARY or VARIANT")
	}
	for _, format := range c.Format {
		if t.Temporal() {
			_, err = spelling.Moment(format, t)
		} else if t.Numeric() && format != spelling.Padded {
			err = fmt.Errorf("a number has no format but %s", spelling.Padded)
		}
		if err != nil {
			return failed("format", err, "for dates use YYYY, MM, MON, MMMM, DD, HH24, HH12, MI, SS, FF, AM, TZH and TZM; for numbers see decimal and thousands")
		}
	}
	return nil
}

func (h Hooks) fault() *fault {
	blank := slices.ContainsFunc(slices.Concat(h.Before, h.After), func(hook Hook) bool { return strings.TrimSpace(hook.SQL) == "" })
	return when(blank, "hooks", "a hook has no sql", `write it as {sql: "..."}`)
}
