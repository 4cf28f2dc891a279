package controller

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/helmapp/internal/charttest"
	"github.com/quintet-dev/quintet/services/helmapp/internal/plan"
)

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
	w.release(w.version("odd", "0.1.0", func(v *plan.Version) {
		v.Spec.Description, v.Spec.Home = markup, "javascript:document.title='run'"
	}))
	w.app("unreleased")
	w.version("unreleased", "1.0.0")
	w.waitIndex("postgres-1.9.0.tgz", "postgres-1.10.0.tgz", "postgres-2.0.0-rc.1.tgz", "odd-0.1.0.tgz")
	w.waitTotal("databases", 1)

	b.call(t, "Page.navigate", object{"url": w.url})
	b.expect("h2, h3", "textContent", "databases", "postgres 1.10.0", "uncategorized", "odd 0.1.0")
	b.expect("section:last-of-type article > p", "textContent", markup)
	b.expect("main img, main script", "tagName")
	b.expect("article a:not(h3 a)", "href", "https://example.com/postgres", w.url+"/charts/postgres-2.0.0-rc.1.tgz",
		w.url+"/charts/postgres-1.10.0.tgz", w.url+"/charts/postgres-1.9.0.tgz", w.url+"/charts/odd-0.1.0.tgz")
	assert.Equal(t, "App store", b.evaluate(t, "document.title"))

	b.evaluate(t, `document.querySelector("summary").click(); document.querySelector("article button:not([hidden])").click()`)
	b.expect("section:first-of-type article > .command button", "textContent", "Copied")
	assert.Equal(t, "helm install postgres postgres --version 1.10.0 --repo "+w.url,
		b.evaluate(t, "navigator.clipboard.readText()"))
	b.screenshot("list")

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

func TestAChartsPageInABrowser(t *testing.T) {
	b, key, keyring := startBrowser(t), charttest.NewKey("builder"), filepath.Join(t.TempDir(), "keyring")
	require.NoError(t, os.WriteFile(keyring, charttest.Keyring(key), 0o600))
	w := newWorld(t).start("--keyring=" + keyring)
	w.app("web")
	const markup = `<img src=x onerror="document.title='run'"><script>document.title='run'</script>`
	readme := "# Web\n" + markup + "\n\n![logo](/logo.png)\n\n" + strings.Repeat("|column", 12) + "\n" + strings.Repeat("|-", 12) +
		"\n\n|Name|Description|Default|\n|-|-|-|\n|`primary.persistence.storageClass`|The class of the volume that holds the data|`standard`|"
	w.release(w.version("web", "1.0.0+b"))
	w.release(w.version("web", "1.5.0", signedBy(charttest.NewKey("stranger"))))
	latest := w.release(w.version("web", "2.0.0",
		withData(charttest.Chart("web", "2.0.0", "README.md", readme, "values.yaml", "# "+markup)), signedBy(key)))
	w.waitIndex("web-1.0.0+b.tgz", "web-1.5.0.tgz", "web-2.0.0.tgz")
	w.waitReason(latest, "Served")

	b.call(t, "Emulation.setDeviceMetricsOverride", object{"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": true})
	b.call(t, "Page.navigate", object{"url": w.url})
	b.expect("h3 a", "textContent", "web")
	b.evaluate(t, `document.querySelector("h3 a").click()`)
	b.expect("h1, .readme h3", "textContent", "web 2.0.0", "Web")
	b.expect("main img, main script", "tagName")
	b.expect("details pre", "textContent", "# "+markup)
	b.expect(".signer", "textContent", "Signed by "+latest.Annotations[v1alpha1.SignerAnnotation],
		"Signed, but not checked against a key that the store trusts", "Not signed")
	assert.Contains(t, latest.Annotations[v1alpha1.SignerAnnotation], "builder")
	b.screenshot("chart")
	// A wide table scrolls by itself, and no word in it is broken.
	b.expect(".readme table", "scrollWidth > e.clientWidth", true, true)
	b.expect(".readme td code", "getClientRects().length", 1.0, 1.0)
	b.expect("li:first-child .digest", "textContent", "sha256:"+latest.Spec.Digest)
	b.expect(".command code:not(.lines)", "textContent", "helm install web web --version 2.0.0 --repo "+w.url,
		"helm install web "+strings.Replace(w.url, "http", "oci", 1)+"/charts/web --version 2.0.0 --plain-http")
	assert.Equal(t, []any{"web 2.0.0", 360.0, 0.0}, b.evaluate(t,
		`[document.title, document.documentElement.scrollWidth, performance.getEntriesByType("resource").length]`))

	b.evaluate(t, `document.querySelector(".versions li:last-child a").focus()`)
	b.call(t, "Input.dispatchKeyEvent", object{"type": "keyDown", "key": "Enter", "windowsVirtualKeyCode": 13, "text": "\r"})
	b.expect("h1, h2:last-of-type + p", "textContent", "web 1.0.0+b", "The chart has no README.")
}

func TestALinkToAVersionBehindAPasswordAndAPrefix(t *testing.T) {
	b, dir := startBrowser(t), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "username"), []byte("reader"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "password"), []byte("secret"), 0o600))
	routes := http.NewServeMux()
	proxy := httptest.NewServer(routes)
	t.Cleanup(proxy.Close)
	base := proxy.URL + "/store"
	w := newWorld(t).start("--repo-auth-path="+dir, "--repo-url="+base)
	target, err := url.Parse(w.url)
	require.NoError(t, err)
	routes.Handle("/store/", http.StripPrefix("/store", httputil.NewSingleHostReverseProxy(target)))
	w.app("web")
	old, latest := w.release(w.version("web", "1.0.0+b")), w.release(w.version("web", "2.0.0"))
	w.waitReason(old, "Served")
	w.waitReason(latest, "Served")
	open := func(address string) { b.call(t, "Page.navigate", object{"url": address}) }
	click := func(selector string) { b.evaluate(t, "document.querySelector(`"+selector+"`).click()") }
	suspend := func(v *plan.Version) {
		w.review(v, v1alpha1.ActionSuspend)
		testenv.Eventually(t, func(c *assert.CollectT) {
			address := strings.Replace(w.url, "//", "//reader:secret@", 1) + "/charts/" + plan.FileName(v)
			assert.Equal(c, http.StatusNotFound, fetch(c, http.MethodGet, address).code)
		})
	}

	assert.Equal(t, http.StatusUnauthorized, fetch(t, http.MethodGet, base+"/charts/web/").code)
	// The browser answers the store's challenge once, and remembers the password.
	open(strings.Replace(base, "//", "//reader:secret@", 1) + "/")
	b.expect("h3 a", "textContent", "web")
	open(base + "/")
	b.expect("h3 a", "href", base+"/charts/web/")
	click("h3 a")
	b.expect(".command code:not(.lines)", "textContent", "helm install web web --version 2.0.0 --repo "+base)
	b.expect("[rel=bookmark], .versions li:last-child a", "href",
		base+"/charts/web/?version=2.0.0", base+"/charts/web/?version=1.0.0%2bb", base+"/charts/web-1.0.0+b.tgz")
	for _, version := range []string{"1.0.0%2bb", "1.0.0+b"} {
		open(base + "/charts/web/?version=" + version)
		b.expect("h1", "textContent", "web 1.0.0+b")
	}

	suspend(old)
	open(base + "/charts/web/?version=1.0.0%2bb")
	b.expect("h1", "textContent", "This version is not available")
	b.screenshot("missing")
	click("main a")
	b.expect("h1", "textContent", "web 2.0.0")
	suspend(latest)
	open(base + "/charts/web/?version=2.0.0")
	b.expect("h1", "textContent", "This chart is not available")
	b.expect("a", "href", base+"/")
}

func TestACardShowsTheNewestReleaseUnlessItsOwnerWroteOne(t *testing.T) {
	w := newWorld(t).start()
	shows := func(text string) {
		t.Helper()
		testenv.Eventually(t, func(c *assert.CollectT) {
			assert.Contains(c, string(fetch(c, http.MethodGet, w.url).body), "<p>"+text+"</p>")
		})
	}
	release := func(version, description string) *plan.Version {
		return w.release(w.version("web", version, func(v *plan.Version) { v.Spec.Description = description }))
	}
	app := w.app("web")
	w.edit(app, func() { app.Spec.Description = "first" })
	first := release("1.0.0", "first")
	w.waitApp("web-store", v1alpha1.StateActive, "1.0.0")
	release("2.0.0", "second")
	w.review(first, v1alpha1.ActionSuspend)
	w.waitIndex("web-2.0.0.tgz")
	shows("second")

	w.edit(app, func() { app.Spec.Description = "ours" })
	release("3.0.0", "third")
	shows("ours")
}
