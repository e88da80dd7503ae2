package session

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const masked = "****"

// secretOption matches an option that holds a secret, also in a statement too
// broken to parse: an unclosed literal is masked to the end.
var secretOption = regexp.MustCompile(`(?is)\b((?:aws_key_id|aws_secret_key|aws_token|azure_sas_token|master_key|` +
	`password|secret_string|oauth_client_secret|oauth_refresh_token|private_key)\s*=\s*)` +
	`('(?:[^'\\]|\\.|'')*'?|\$\$.*?(?:\$\$|$)|"[^"]*"?)`)

// secrets remembers values that must not be shown, wherever they turn up.
type secrets struct {
	mu     sync.Mutex
	values []string
}

func (s *secrets) add(values ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, v := range values {
		// A very short value would mask ordinary words and so give itself away.
		if len(v) >= 8 && !slices.Contains(s.values, v) {
			s.values = append(s.values, v)
		}
	}
	// Longest first: masking a secret inside another would leave the rest of that one.
	slices.SortFunc(s.values, func(a, b string) int { return len(b) - len(a) })
}

// learn picks the secrets out of a statement, since an error may quote them.
func (s *secrets) learn(statement string) {
	if !maySpellSecret(statement) {
		return
	}
	for _, m := range secretOption.FindAllStringSubmatch(statement, -1) {
		s.add(strings.Trim(m[2], `'$"`))
	}
}

// maySpellSecret spares long statements the regular expression.
func maySpellSecret(text string) bool {
	lower := strings.ToLower(text)
	return slices.ContainsFunc([]string{"aws_", "_token", "master_key", "private_key", "password", "secret"},
		func(word string) bool { return strings.Contains(lower, word) })
}

// Hide makes the session mask values wherever it would show them.
func (s *Session) Hide(values ...string) { s.secrets.add(values...) }

// Mask returns text without the secrets of this session and of any credentials clause in it.
func (s *Session) Mask(text string) string {
	if maySpellSecret(text) {
		text = secretOption.ReplaceAllString(text, "${1}'"+masked+"'")
	}
	s.secrets.mu.Lock()
	defer s.secrets.mu.Unlock()
	for _, v := range s.secrets.values {
		text = strings.ReplaceAll(text, v, masked)
	}
	return text
}
