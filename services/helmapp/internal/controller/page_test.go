package controller

import (
	"encoding/base64"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/helmapp/internal/plan"
)

// SCREENSHOT=<file> saves a picture of the page.
func TestThePageInABrowser(t *testing.T) {
	b := startBrowser(t)
	w := newWorld(t).start()
	b.call(t, "Page.navigate", object{"url": w.url})
	b.expect("h2", "textContent", "No app has been released yet")

	const markup = `<img src=x onerror="document.title='run'"><script>document.title='run'</script>`
	w.category("databases")
	w.label(w.app("postgres"), v1alpha1.CategoryLabel, "databases")
	for _, version := range []string{"1.9.0", "1.10.0", "2.0.0-rc.1"} {
		w.release(w.version("postgres", version, func(v *plan.Version) {
			v.Spec.Home, v.Spec.AppVersion, v.Spec.Keywords = "https://example.com/postgres", "17.2", []string{"SQL"}
		}))
	}
	w.app("odd")
	w.release(w.version("odd", "0.1.0", func(v *plan.Version) { v.Spec.Description, v.Spec.Home = markup, "javascript:document.title='run'" }))
	w.app("unreleased")
	w.version("unreleased", "1.0.0")
	w.waitIndex("postgres-1.9.0.tgz", "postgres-1.10.0.tgz", "postgres-2.0.0-rc.1.tgz", "odd-0.1.0.tgz")
	w.waitTotal("databases", 1)

	b.call(t, "Page.navigate", object{"url": w.url})
	b.expect("h2, h3", "textContent", "databases", "postgres 1.10.0", "uncategorized", "odd 0.1.0")
	b.expect("section:last-of-type article > p", "textContent", markup)
	b.expect("main img, main script", "tagName")
	b.expect("a", "href", "https://example.com/postgres", w.url+"/charts/postgres-2.0.0-rc.1.tgz",
		w.url+"/charts/postgres-1.10.0.tgz", w.url+"/charts/postgres-1.9.0.tgz", w.url+"/charts/odd-0.1.0.tgz")
	assert.Equal(t, "App store", b.evaluate(t, "document.title"))

	b.evaluate(t, `document.querySelector("summary").click(); document.querySelector("article button:not([hidden])").click()`)
	b.expect("section:first-of-type article > .command button", "textContent", "Copied")
	assert.Equal(t, "helm install postgres postgres --version 1.10.0 --repo "+w.url, b.evaluate(t, "navigator.clipboard.readText()"))
	if file := os.Getenv("SCREENSHOT"); file != "" {
		picture, err := base64.StdEncoding.DecodeString(b.call(t, "Page.captureScreenshot", object{"captureBeyondViewport": true})["data"].(string))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(file, picture, 0o600))
	}

	search := func(text string) {
		b.evaluate(t, `document.querySelector("input").select()`)
		b.call(t, "Input.insertText", object{"text": text})
		b.evaluate(t, `document.querySelector("form button").click()`)
	}
	search("sql data")
	b.expect("h3", "textContent", "postgres 1.10.0")
	search("<b>none")
	b.expect("h2", "textContent", "No app matches “<b>none”")
}
