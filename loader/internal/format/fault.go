package format

import (
	"strings"
)

// Fault is why a file cannot be read to its end.
type Fault struct {
	// Line is the physical line, or 0 if there is none to name.
	Line       int64
	What, Next string
	// Foreign is set if the file is no data file at all.
	Foreign bool
	// BadBytes is set if the file is not valid in its encoding, and UTF8 if it is UTF-8 and another was named.
	BadBytes, UTF8 bool
}

func (f *Fault) Error() string { return f.What }

// BadBytes is the fault of a file that is not valid in its encoding.
func BadBytes(line int64, encoding string) *Fault {
	return &Fault{
		Line: line, BadBytes: true,
		What: "the bytes are not valid " + strings.Replace(encoding, "UTF", "UTF-", 1),
		Next: "name the file's encoding with --encoding (such as windows-1252, iso-8859-1 or utf-16le)",
	}
}

// IsUTF8 is the fault of a UTF-8 file that was to be read in another encoding, in which its bytes are valid and mean other letters.
func IsUTF8(encoding string) *Fault {
	return &Fault{
		What: "it is UTF-8, and read as " + encoding + " its text would be garbled",
		Next: "load it with --encoding utf-8", UTF8: true,
	}
}
