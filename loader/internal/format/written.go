package format

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/stagelift/stagelift/session/sqlparse"
)

var formatName = regexp.MustCompile(`(?is)^\s*FORMAT_NAME\s*=\s*(?:'(.*)'|(.*?))\s*$`)

// NameIn returns the file format that options only name, if they do. The stage's own has the empty name.
func NameIn(options string) (name string, ok bool) {
	if m := formatName.FindStringSubmatch(options); m != nil {
		return m[1] + m[2], true
	}
	return "", options == StageOwn
}

// AsWritten returns the shape of files that are read with the user's own
// options. The options are sent unchanged; what is taken from them here only serves to find a record's line.
func AsWritten(options string, kind Kind) Shape {
	values := map[string]string{"FIELD_DELIMITER": ",", "ENCODING": "UTF8"}
	tokens, _ := sqlparse.Lex(options)
	for i := 0; i+2 < len(tokens); i++ {
		if tokens[i+1].Text == "=" {
			if values[tokens[i].Value] = tokens[i+2].Value; strings.EqualFold(tokens[i+2].Value, "NONE") {
				values[tokens[i].Value] = ""
			}
		}
	}
	s := Shape{
		Custom: options, Kind: cmp.Or(KindOf(values["TYPE"]), kind, CSV), Encoding: values["ENCODING"],
		Array: strings.EqualFold(values["STRIP_OUTER_ARRAY"], "TRUE"),
	}
	if s.Kind == CSV {
		s.Dialect = Dialect{
			Delimiter: values["FIELD_DELIMITER"], Quote: values["FIELD_OPTIONALLY_ENCLOSED_BY"], Escape: values["ESCAPE"],
			Trim: strings.EqualFold(values["TRIM_SPACE"], "TRUE"), CR: values["RECORD_DELIMITER"] == "\r",
		}
		s.Skip, _ = strconv.Atoi(values["SKIP_HEADER"])
		s.Header, s.Titles = s.Skip > 0, max(s.Skip-1, 0)
	}
	return s
}
