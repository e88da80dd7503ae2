package session

import (
	"bytes"
	"context"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	sf "github.com/snowflakedb/gosnowflake/v2"
	"github.com/youmark/pkcs8"
)

type login struct {
	Authenticator string `json:"AUTHENTICATOR"`
	Password      string `json:"PASSWORD"`
	Passcode      string `json:"PASSCODE"`
	Token         string `json:"TOKEN"`
}

// server stands in for Snowflake: it records sign-ins, and answers each statement with no rows.
type server struct {
	logins []login
	// refusal is the answer to the next sign-in.
	refusal string
	expired bool
}

func (f *server) RoundTrip(r *http.Request) (*http.Response, error) {
	reply := `{"success":true,"data":{"rowtype":[{"name":"A","type":"text"}],"rowset":[],"queryResultFormat":"json"}}`
	switch {
	case strings.HasSuffix(r.URL.Path, "/login-request"):
		var body struct{ Data login }
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
			return nil, err
		}
		f.logins, f.expired = append(f.logins, body.Data), false
		if reply = `{"success":true,"data":{"token":"t","masterToken":"m","sessionId":1}}`; f.refusal != "" {
			reply, f.refusal = `{"success":false,"code":"390100","message":"`+f.refusal+`"}`, ""
		}
	case r.URL.Path == "/oauth/token-request":
		id, key, _ := r.BasicAuth()
		reply = `{"access_token":"` + id + key + r.FormValue("refresh_token") + `"}`
	case f.expired:
		reply = `{"success":false,"code":"390111","message":"Session no longer exists."}`
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(reply)), Request: r}, nil
}

// open signs in. A prompt takes the next of answers, and one too many fails the test.
func (f *server) open(t *testing.T, s Settings, log io.Writer, answers ...string) (*Session, error) {
	t.Helper()
	s.Name, s.Account, s.User, s.Host = "test", "acct", "me", "localhost"
	ctx := t.Context()
	if len(answers) > 0 {
		ctx = WithPrompt(ctx, func(question string) (answer string, err error) {
			if len(answers) == 0 {
				t.Fatalf("asked again: %s", question)
			}
			answer, answers = answers[0], answers[1:]
			return answer, nil
		})
	}
	opened, err := Open(ctx, s, Options{Transport: f, DriverLog: log})
	if err == nil {
		t.Cleanup(func() { _ = opened.Close() })
	}
	return opened, err
}

func TestLoginRequest(t *testing.T) {
	const pat = "PROGRAMMATIC_ACCESS_TOKEN"
	isolate(t, "token", secret+"\n")
	for _, c := range []struct {
		settings Settings
		want     login
	}{
		{Settings{Password: secret}, login{Password: secret}},
		{Settings{Password: secret, Passcode: "123456"}, login{Password: secret, Passcode: "123456"}},
		{Settings{Token: secret}, login{Authenticator: pat, Token: secret}},
		{Settings{Authenticator: pat, TokenFile: "~/token"}, login{Authenticator: pat, Token: secret}},
		{Settings{Authenticator: "oauth", Token: secret}, login{Authenticator: "OAUTH", Token: secret}},
		{Settings{Authenticator: "oauth", RefreshToken: "c", OAuthClientID: "a", OAuthClientSecret: "b"}, login{Authenticator: "OAUTH", Token: "abc"}},
	} {
		f := new(server)
		_, err := f.open(t, c.settings, nil)
		must(t, err)
		same(t, f.logins[0], c.want)
	}
}

func TestInteractiveSignInsKeepTheirToken(t *testing.T) {
	cfg, err := Settings{Authenticator: "externalbrowser"}.driverConfig()
	must(t, err)
	same(t, cfg.Authenticator == sf.AuthTypeExternalBrowser && cfg.ClientStoreTemporaryCredential == sf.ConfigBoolTrue, true)
	cfg, err = Settings{Authenticator: "username_password_mfa"}.driverConfig()
	must(t, err)
	same(t, cfg.Authenticator == sf.AuthTypeUsernamePasswordMFA && cfg.ClientRequestMfaToken == sf.ConfigBoolTrue, true)
}

func TestEncryptedKeyPair(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	der, err := pkcs8.MarshalPrivateKey(key, []byte(secret), nil)
	must(t, err)
	isolate(t, "key.p8", string(pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED PRIVATE KEY", Bytes: der})))
	f, settings := new(server), Settings{PrivateKeyFile: "key.p8"}
	_, err = f.open(t, settings, nil)
	says(t, err, "PRIVATE_KEY_PASSPHRASE")
	_, err = f.open(t, settings, nil, "wrong")
	says(t, err, "check the passphrase")
	_, err = f.open(t, settings, nil, secret)
	must(t, err)

	same(t, f.logins[0].Authenticator, "SNOWFLAKE_JWT")
	jwt := f.logins[0].Token
	dot := strings.LastIndexByte(jwt, '.')
	signature, err := base64.RawURLEncoding.DecodeString(jwt[dot+1:])
	must(t, err)
	digest := sha256.Sum256([]byte(jwt[:dot]))
	must(t, rsa.VerifyPKCS1v15(&key.PublicKey, crypto.SHA256, digest[:], signature))
}

func TestReconnectAsksNothing(t *testing.T) {
	isolate(t)
	f := &server{refusal: "MFA with TOTP is required."}
	s, err := f.open(t, Settings{}, nil, secret, "123456")
	must(t, err)
	f.expired = true
	_, err = s.QueryRenewing(t.Context(), "SELECT 1")
	must(t, err)
	same(t, [3]login(f.logins), [3]login{{Password: secret}, {Password: secret, Passcode: "123456"}, {Password: secret}})
}

func TestRefusedSignIn(t *testing.T) {
	isolate(t)
	for refusal, next := range map[string]string{
		"Incorrect username or password: " + secret: "check the connection's user and password",
		"OAuth access token expired.":               "get a new one",
		"MFA with TOTP is required.":                "--mfa-passcode",
	} {
		_, err := (&server{refusal: refusal}).open(t, Settings{Password: secret}, nil)
		says(t, err, next)
	}
	_, err := new(server).open(t, Settings{Authenticator: "magic"}, nil)
	says(t, err, `authenticator "magic" is unknown`)
}

func TestDriverLogIsMaskedAndEndsWithItsSession(t *testing.T) {
	isolate(t)
	var older, newer bytes.Buffer
	_, err := new(server).open(t, Settings{Password: secret}, &older)
	must(t, err)
	s, err := new(server).open(t, Settings{Password: "other"}, &newer)
	must(t, err)
	sf.GetLogger().Error("first " + secret)
	must(t, s.Close())
	sf.GetLogger().Error("second")
	same(t, strings.Contains(newer.String(), "first "+masked), true)
	same(t, strings.Contains(newer.String(), "second"), false)
	same(t, strings.Contains(older.String(), "second"), true)
}

func TestACancelledTokenRenewalIsNoFailure(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	settings := Settings{Account: "acct", Host: "127.0.0.1", Authenticator: "OAUTH", RefreshToken: "refresh"}
	if _, err := Open(ctx, settings, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the cancellation", err)
	}
}

// A deferred Close would otherwise wait for ever, and hide the panic.
func TestAPanicLeavesTheSessionFree(t *testing.T) {
	s, err := new(server).open(t, Settings{Password: "secret"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if recover() == nil {
			t.Error("the panic was swallowed")
		}
		if len(s.turn) > 0 {
			<-s.turn
			t.Error("the statement still holds the connection")
		}
	}()
	_ = s.Exec(WithObserver(t.Context(), func(string) { panic("a caller's fault") }), "SELECT 1")
}
