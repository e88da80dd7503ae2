package widget

import "time"

// pinned is nil unless a test has called Pin.
var pinned func(statement string) string

// Pin makes frames repeatable until release is called: every time is a second, the spinner
// stands still, and each statement passes through rewrite. These decide where lines fold
// and are cut, so masking the finished frame would come too late.
func Pin(rewrite func(statement string) string) (release func()) {
	pinned = rewrite
	return func() { pinned = nil }
}

func shownTime(d time.Duration) time.Duration {
	if pinned != nil {
		return time.Second
	}
	return d
}

func shownSQL(statement string) string {
	if pinned != nil {
		return pinned(statement)
	}
	return statement
}
