package render

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
	"text/template"
	"time"
)

// certificate has the fields of the one that Sprig returns.
type certificate struct{ Cert, Key string }

// standIns replace the template functions whose result differs from call to call. With one seed, both sides of a
// comparison and all releases get the same results. used is called whenever one stands in for a random value or the time.
func standIns(seed int, used func()) template.FuncMap {
	repeated := func(alphabet string) func(int) string {
		return func(length int) string {
			used()
			return strings.Repeat(alphabet[seed:seed+1], max(0, length))
		}
	}
	derived := func(arguments ...any) string {
		used()
		return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, seed, arguments)))
	}
	issue := func(arguments ...any) certificate {
		return certificate{derived("cert", arguments), derived("key", arguments)}
	}
	functions := template.FuncMap{
		"randAlpha": repeated("xy"), "randAlphaNum": repeated("xy"), "randAscii": repeated("xy"), "randNumeric": repeated("12"),
		"randBytes": func(length int) string { return base64.StdEncoding.EncodeToString([]byte(repeated("xy")(length))) },
		"randInt": func(least, limit int) int {
			used()
			return min(least+seed, limit-1)
		},
		"uuidv4":  func() string { return "00000000-0000-4000-8000-" + repeated("ab")(12) },
		"shuffle": func(text string) string { return repeated("xy")(len(text)) },
		"now": func() time.Time {
			used()
			return time.Date(2030+seed, time.Month(1+seed), 1+seed, seed, seed, seed, 0, time.UTC)
		},
		"htpasswd": func(user, password string) string { return user + ":" + derived(password) },
	}
	for _, name := range []string{"ago", "bcrypt", "encryptAES", "genPrivateKey"} {
		functions[name] = derived
	}
	for _, name := range []string{"genCA", "genSelfSignedCert", "genSignedCert"} {
		functions[name], functions[name+"WithKey"] = issue, issue
	}
	return functions
}
