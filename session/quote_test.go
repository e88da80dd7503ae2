package session

import "testing"

func TestQuoting(t *testing.T) {
	for _, c := range [][2]string{
		{Ident("ORDERS"), `ORDERS`}, {Ident("orders"), `"orders"`}, {Ident("SELECT"), `"SELECT"`}, {Ident(`A"B`), `"A""B"`},
		{Literal(`it's \`), `'it\'s \\'`}, {Literal("a\n\x1b"), `'a\n\u001b'`},
		{StagePath("DB.S.L", "d=1/a-b.csv"), `@DB.S.L/d=1/a-b.csv`}, {StagePath("~", ""), `@~`},
		{StagePath("L", "a--b"), `'@L/a--b'`}, {StagePath("L", "it's here"), `'@L/it\'s here'`},
	} {
		same(t, c[0], c[1])
	}
}

func TestParseName(t *testing.T) {
	for text, want := range map[string]Name{"t": {Object: "T"}, `db."a.b"."x""y"`: {"DB", "a.b", `x"y`}} {
		got, err := ParseName(text)
		must(t, err)
		same(t, got, want)
	}
	for _, text := range []string{"", "a.", "a.b.c.d", "a b", "t;", `"open`, "1a"} {
		_, err := ParseName(text)
		says(t, err, "is not a Snowflake name")
	}
}

func TestMask(t *testing.T) {
	s := new(Session)
	s.secrets.learn("CREDENTIALS = (AWS_TOKEN = '" + secret + "')")
	s.Hide("passphrase", "passphrase and the rest")
	for text, want := range map[string]string{
		"passphrase and the rest":                    "****",
		`(aws_key_id='a' AWS_SECRET_KEY = 'b\'c') x`: `(aws_key_id='****' AWS_SECRET_KEY = '****') x`,
		`AZURE_SAS_TOKEN = 'unclosed`:                `AZURE_SAS_TOKEN = '****'`,
		`MASTER_KEY = $$k$$ x`:                       `MASTER_KEY = '****' x`,
		"refused " + secret:                          "refused ****",
		"SELECT password FROM t":                     "SELECT password FROM t",
	} {
		same(t, s.Mask(text), want)
	}
}
