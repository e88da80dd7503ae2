package history

import (
	"fmt"
	"time"

	"github.com/stagelift/stagelift/session/local/internal/translate"
	"github.com/stagelift/stagelift/session/sqlparse"
)

// Relation returns the rows of COPY_HISTORY for the table with an id and a full name.
func Relation(table int64, name sqlparse.Name, from, to time.Time) translate.Relation {
	var list selectList
	list.add("FILE_NAME", text, "l.file_name")
	list.add("STAGE_LOCATION", text, "l.stage_location")
	list.add("LAST_LOAD_TIME", instant, "make_timestamptz(loaded_ns // 1000000 * 1000)")
	list.add("ROW_COUNT", number, "rows_loaded")
	list.add("ROW_PARSED", number, "rows_parsed")
	list.add("FILE_SIZE", number, "size")
	list.add("FIRST_ERROR_MESSAGE", text, "nullif(first_error, '')")
	list.add("FIRST_ERROR_LINE_NUMBER", number, "nullif(first_error_line, 0)")
	list.add("FIRST_ERROR_CHARACTER_POS", number, "nullif(first_error_character, 0)")
	list.add("FIRST_ERROR_COLUMN_NAME", text, "nullif(first_error_column, '')")
	list.add("ERROR_COUNT", number, "errors_seen")
	list.add("ERROR_LIMIT", number, "l.error_limit")
	list.add("STATUS", text, "l.status[1] || lower(replace(l.status[2:], '_', ' '))")
	for i, part := range []string{"CATALOG_NAME", "SCHEMA_NAME", "NAME"} {
		list.add("TABLE_"+part, text, translate.QuoteText(name[i]))
	}
	for i, part := range []string{"CATALOG_NAME", "SCHEMA_NAME", "NAME"} {
		list.add("PIPE_"+part, text, fmt.Sprintf("pipe[%d]", i+1))
	}
	list.add("PIPE_RECEIVED_TIME", instant, "NULL")
	list.add("BYTES_BILLED", number, "NULL")
	const loads = "(FROM _stagelift.loads UNION ALL BY NAME FROM _stagelift.pipe_loads)"
	return list.from(fmt.Sprintf("%s AS l WHERE table_id = %d AND loaded_ns // 1000000 BETWEEN %d AND %d", loads, table, from.UnixMilli(), to.UnixMilli()))
}
