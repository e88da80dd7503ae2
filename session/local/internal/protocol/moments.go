package protocol

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// goDriver is the name under which Snowflake's Go driver signs in.
const goDriver = "Go"

// signMoments respells timestamps before 1970 as signed decimals. The Go driver counts
// a fraction forward from the whole second, and the Python connector reads it as a
// decimal, so 1.25 seconds before 1970 is -2.75 to one and -1.25 to the other.
func signMoments(columns []Column, rows [][]*string) {
	for i, c := range columns {
		if !strings.HasPrefix(c.Type, "timestamp") {
			continue
		}
		for _, row := range rows {
			if row[i] != nil && strings.HasPrefix(*row[i], "-") {
				row[i] = new(signed(*row[i]))
			}
		}
	}
}

func signed(moment string) string {
	number, _, _ := strings.Cut(moment, " ")
	whole, digits, _ := strings.Cut(number, ".")
	seconds, wholeErr := strconv.ParseUint(whole[1:], 10, 64)
	fraction, fractionErr := strconv.Atoi(digits)
	if wholeErr != nil || fractionErr != nil || fraction == 0 {
		return moment
	}
	return fmt.Sprintf("-%d.%0*d%s", seconds-1, len(digits), int(math.Pow10(len(digits)))-fraction, moment[len(number):])
}
