package cli

import (
	"regexp"

	"github.com/spf13/pflag"

	"github.com/stagelift/stagelift/loader/model"
)

const yesUsage = "do not ask before removing or doubling rows, or deleting files"

// modelFlags are the flags that set a model's keys. Each one that is given beats the model.
type modelFlags struct {
	overlay map[string]func(*model.Model)
	yes     bool
	vars    []string
}

// bind declares a flag whose value goes into a field of the model.
func bind[T any](mf *modelFlags, name string, value *T, set func(*model.Model, T)) {
	if mf.overlay == nil {
		mf.overlay = map[string]func(*model.Model){}
	}
	mf.overlay[name] = func(m *model.Model) { set(m, *value) }
}

func (mf *modelFlags) text(f *pflag.FlagSet, name, help string, field func(*model.Model) *string) {
	bind(mf, name, f.String(name, "", help), func(m *model.Model, v string) { *field(m) = v })
}

func (mf *modelFlags) toggle(f *pflag.FlagSet, name, help string, field func(*model.Model) *bool) {
	bind(mf, name, f.Bool(name, false, help), func(m *model.Model, v bool) { *field(m) = v })
}

func (mf *modelFlags) registerTable(f *pflag.FlagSet) {
	bind(mf, "table", f.StringP("table", "t", "", "the `table`: NAME, SCHEMA.NAME or DATABASE.SCHEMA.NAME"), func(m *model.Model, v string) { m.Table = v })
}

// registerSource declares the flags that choose files.
func (mf *modelFlags) registerSource(f *pflag.FlagSet) {
	defer section(f, "Which files")()
	mf.text(f, "pattern", "only files whose name matches this `glob` (their path, if it has a /); or regex:EXPRESSION, as Snowflake's PATTERN", func(m *model.Model) *string { return &m.Pattern })
	mf.text(f, "from", "only files with this `date` (YYYY-MM-DD) or a later one in their path", func(m *model.Model) *string { return &m.From })
	mf.text(f, "to", "only files with this `date` or an earlier one in their path", func(m *model.Model) *string { return &m.To })
	mf.text(f, "sheet", "the `sheet` of an .xlsx workbook", func(m *model.Model) *string { return &m.Format.Sheet })
	mf.text(f, "integration", "the storage `integration` that opens a URL", func(m *model.Model) *string { return &m.Stage.Integration })
	mf.text(f, "endpoint", "the `host` of an s3compat:// URL", func(m *model.Model) *string { return &m.Stage.Endpoint })
	mf.text(f, "aws-profile", "open a URL with the keys of this AWS `profile`", func(m *model.Model) *string { return &m.Stage.AWSProfile })
}

// registerFormat declares the flags that say how files are read.
func (mf *modelFlags) registerFormat(f *pflag.FlagSet) {
	defer section(f, "How files are read")()
	mf.text(f, "format", "the files' `type`: csv, json, parquet, avro, orc or xml (default: by content)", func(m *model.Model) *string { return &m.Format.Type })
	mf.text(f, "delimiter", "the field `delimiter`, tab or none (default: detected)", func(m *model.Model) *string { return &m.Format.Delimiter })
	mf.text(f, "quote", "the quote `character`, or none (default \")", func(m *model.Model) *string { return &m.Format.Quote })
	mf.text(f, "escape", "the escape `character` (default none)", func(m *model.Model) *string { return &m.Format.Escape })
	mf.text(f, "line-ending", "the line `ending`: lf, crlf or cr (default: detected)", func(m *model.Model) *string { return &m.Format.LineEnding })
	mf.text(f, "encoding", "the text `encoding` (default UTF-8; never guessed)", func(m *model.Model) *string { return &m.Format.Encoding })
	mf.text(f, "decimal", "the decimal `mark`, . or ,", func(m *model.Model) *string { return &m.Format.Decimal })
	mf.text(f, "timezone", "the `zone` of times that name none (default UTC)", func(m *model.Model) *string { return &m.Timezone })
	bind(mf, "header", f.Bool("header", false, "the first line names the columns (default: detected)"), func(m *model.Model, v bool) { m.Format.Header = &v })
	bind(mf, "no-header", f.Bool("no-header", false, "the first line is data"), func(m *model.Model, v bool) { m.Format.Header = new(!v) })
	bind(mf, "trim", f.Bool("trim", false, "drop blanks around fields"), func(m *model.Model, v bool) { m.Format.Trim = &v })
	bind(mf, "skip-lines", f.Int("skip-lines", 0, "the `number` of lines above the header (default: detected)"), func(m *model.Model, v int) { m.Format.SkipLines = &v })
	bind(mf, "null", f.StringArray("null", nil, "a `value` that means NULL among numbers and dates; may be repeated"), func(m *model.Model, v []string) { m.Nulls = append(m.Nulls, v...) })
	bind(mf, "date-order", f.String("date-order", "", "the `order` in dates such as 03/04/2024: dmy or mdy"), setDateOrder)
}

var dayAndMonth = regexp.MustCompile(`^(?:DD([-/.])MM|MM([-/.])DD)`)

// setDateOrder also turns round the formats that the model has.
func setDateOrder(m *model.Model, order string) {
	m.DateOrder = order
	turned := "DD${1}${2}MM"
	if order == "mdy" {
		turned = "MM${1}${2}DD"
	}
	for _, c := range m.Columns {
		for i, format := range c.Format {
			c.Format[i] = dayAndMonth.ReplaceAllString(format, turned)
		}
	}
}

// registerAll declares every flag of a load.
func (mf *modelFlags) registerAll(f *pflag.FlagSet) {
	mf.registerTable(f)
	mf.text(f, "mode", "the `mode`: incremental (default) loads new files only, append loads all, overwrite replaces the table's rows", func(m *model.Model) *string { return &m.Mode })
	bind(mf, "full-refresh", f.Bool("full-refresh", false, "the same as --mode overwrite"), func(m *model.Model, v bool) {
		if v {
			m.Mode = model.Overwrite
		}
	})
	f.StringArrayVar(&mf.vars, "var", nil, "`name=value` for var() in a dbt model; may be repeated")
	f.BoolVarP(&mf.yes, "yes", "y", false, yesUsage)
	mf.registerSource(f)
	mf.registerFormat(f)
	mf.registerWriting(f)
}

// registerWriting declares the flags that say how rows reach the table.
func (mf *modelFlags) registerWriting(f *pflag.FlagSet) {
	defer section(f, "How rows are written")()
	mf.text(f, "on-error", "the `action` at a bad row: abort (default), skip-file or skip-row", func(m *model.Model) *string { return &m.OnError })
	mf.text(f, "new-columns", "the `action` for columns that the table lacks: stop (default), add or ignore", func(m *model.Model) *string { return &m.NewColumns })
	mf.toggle(f, "widen", "widen the table's columns where values need it", func(m *model.Model) *bool { return &m.Widen })
	mf.toggle(f, "reload", "replace the rows of changed files, or of the file or date range named", func(m *model.Model) *bool { return &m.Reload })
	mf.toggle(f, "skip-repeats", "leave out files with the same bytes as a loaded one", func(m *model.Model) *bool { return &m.SkipRepeats })
	mf.text(f, "unknown", "the `action` for files that may be loaded already: skip (default) or load", func(m *model.Model) *string { return &m.Unknown })
	mf.toggle(f, "break-lock", "take over the lock of a dead run from another machine", func(m *model.Model) *bool { return &m.BreakLock })
	mf.toggle(f, "no-lineage", "create the table without the three columns that say where and when each row came from", func(m *model.Model) *bool { return &m.NoLineage })
	mf.toggle(f, "no-staging-table", "overwrite by emptying and loading in one transaction", func(m *model.Model) *bool { return &m.NoStagingTable })
	mf.text(f, "transfer-url", "upload through this S3 or Azure `URL` instead of an internal stage", func(m *model.Model) *string { return &m.TransferURL })
	mf.toggle(f, "purge", "delete the source files once they are wholly loaded", func(m *model.Model) *bool { return &m.Purge })
}
