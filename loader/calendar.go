package loader

import (
	"time"

	"github.com/stagelift/stagelift/loader/internal/source"
)

// Day is the data files that have one date in their paths.
type Day = source.Day

// StatusMissing is the status of a Day with no data file.
const StatusMissing = source.Missing

// Calendar returns every day from the first dated file to the last, leaving ignored files out.
// A day has the worst status of its files: failed, changed, unknown, removed, new, loaded, in that order.
func (li *Listing) Calendar() []Day { return source.Calendar(li.Files, time.Time{}, time.Time{}) }

// Gaps returns the days of a model's range that have no data file, one by one and in stretches such as "2024-02-10 to 2024-02-11".
func (li *Listing) Gaps(from, to string) (days, stretches []string) {
	return source.Gaps(source.Between(li.Files, from, to))
}
