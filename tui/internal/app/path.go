package app

import (
	"os"
	"strings"
)

// Path reads a path that was typed into a prompt, where no shell has expanded ~/.
func Path(typed string) string {
	typed = strings.TrimSpace(typed)
	if home, err := os.UserHomeDir(); err == nil && (typed == "~" || strings.HasPrefix(typed, "~") && os.IsPathSeparator(typed[1])) {
		return home + typed[1:]
	}
	return typed
}
