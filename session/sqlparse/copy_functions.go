package sqlparse

// allowedInCopy is the functions and operators that a transforming COPY takes.
// Snowflake documents all but those of the last line.
var allowedInCopy = wordSet(`IFF IFNULL NVL NVL2 NULLIF EQUAL_NULL LIKE ILIKE
	ASCII CHR CHAR CONCAT || ENDSWITH STARTSWITH LENGTH LEN LPAD RPAD LTRIM RTRIM TRIM REPLACE
	REGEXP_REPLACE REGEXP_SUBSTR REVERSE SPLIT SPLIT_PART SUBSTR SUBSTRING UNICODE
	TO_ARRAY TO_BINARY TO_BOOLEAN TO_CHAR TO_VARCHAR TO_DATE DATE TO_DECFLOAT TO_DECIMAL TO_NUMBER TO_NUMERIC
	TO_DOUBLE TO_OBJECT TO_TIME TIME TO_TIMESTAMP TO_TIMESTAMP_NTZ TO_TIMESTAMP_LTZ TO_TIMESTAMP_TZ TO_VARIANT
	TRY_TO_BINARY TRY_TO_BOOLEAN TRY_TO_DATE TRY_TO_DECFLOAT TRY_TO_DECIMAL TRY_TO_NUMBER TRY_TO_NUMERIC
	TRY_TO_DOUBLE TRY_TO_TIME TRY_HEX_DECODE_STRING
	ARRAY_CONSTRUCT ARRAY_SIZE OBJECT_CONSTRUCT GET GET_PATH XMLGET CHECK_JSON CHECK_XML PARSE_JSON PARSE_XML
	IS_ARRAY IS_BOOLEAN IS_DECIMAL IS_INTEGER IS_NULL_VALUE IS_OBJECT IS_TIME
	IS_TIMESTAMP_NTZ IS_TIMESTAMP_LTZ IS_TIMESTAMP_TZ
	CEIL FLOOR CONVERT_TIMEZONE HEX_ENCODE HEX_DECODE_STRING MD5 MD5_HEX PARSE_IP PARSE_URL RANDOM UUID_STRING
	= <> < > <= >= AND OR NOT COALESCE LEFT RIGHT CURRENT_TIMESTAMP`)

// RefusedInCopy returns the first function or operator in e that a transforming
// COPY refuses, or "" if it takes them all. A subquery is named SELECT.
func RefusedInCopy(e Expr) string {
	refused := ""
	Walk(e, func(e Expr) bool {
		if name := operation(e); refused == "" && name != "" && !allowedInCopy[name] {
			refused = name
		}
		if c, ok := e.(*Call); ok && refused == "" && len(c.Args) > 1 && (c.Name == "TRY_TO_DATE" || c.Name == "TRY_TO_TIME") {
			refused = c.Name // They take no format in a COPY.
		}
		return refused == ""
	})
	return refused
}

// operation names what e does, or is empty for what any statement may contain.
func operation(e Expr) string {
	switch e := e.(type) {
	case *Call:
		return e.Name
	case *Binary:
		return e.Op
	case *Like:
		return e.Op
	case *Unary:
		return e.Op
	case *Between:
		return "BETWEEN"
	case *Interval:
		return "INTERVAL"
	case *Subquery, *Exists:
		return "SELECT"
	case *In:
		if e.Query != nil {
			return "SELECT"
		}
	}
	return ""
}
