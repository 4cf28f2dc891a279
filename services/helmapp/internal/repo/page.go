package repo

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"embed"
	"errors"
	"html/template"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/helmapp/internal/plan"
)

//go:embed *.html
var pageSources embed.FS

var pages = template.Must(template.New("").Funcs(template.FuncMap{
	"command": command, "file": plan.FileName, "signer": signerOf, "shellWord": shellWord, "webLink": webLink,
	"ociCommand": ociCommand, "fluxManifests": fluxManifests,
}).ParseFS(pageSources, "*.html"))

// frame is what every page needs.
type frame struct {
	// URL is the repository's.
	Title, URL, Nonce string
}

// newNonce returns what lets the page's own style and script, and nothing else, take effect.
func (f *frame) newNonce() string {
	f.Nonce = rand.Text()
	return f.Nonce
}

type pageData struct {
	frame
	Query    string
	Sections []*section
}

type section struct {
	Name, Description string
	Apps              []*card
}

type card struct {
	Name, Description, Home string
	// Versions is highest first. Install is the one that helm would pick.
	Versions []*plan.Version
	Install  *plan.Version
}

func (h *handler) servePage(w http.ResponseWriter, req *http.Request) {
	data := pageData{frame: frame{Title: "App store", URL: h.publicURL(req)}}
	data.Query = strings.TrimSpace(req.URL.Query().Get("q"))
	var apps v1alpha1.HelmApplicationList
	var categories v1alpha1.HelmCategoryList
	var versions v1alpha1.HelmApplicationVersionList
	err := errors.Join(h.cache.List(req.Context(), &apps, client.UnsafeDisableDeepCopy), h.cache.List(req.Context(), &categories),
		h.cache.List(req.Context(), &versions, client.UnsafeDisableDeepCopy))
	if err != nil {
		h.pageFailed(w, req, err)
		return
	}
	data.Sections = arrange(h.catalog.current().served, storeCopies(apps.Items, versions.Items), categories.Items, data.Query)
	h.writePage(w, req, http.StatusOK, "page.html", &data)
}

func (h *handler) pageFailed(w http.ResponseWriter, req *http.Request, err error) {
	h.log.Error(err, "Cannot make the page")
	unavailable(w, req, "The page cannot be shown at the moment.")
}

func (h *handler) writePage(w http.ResponseWriter, req *http.Request, status int, name string, data interface{ newNonce() string }) {
	var page bytes.Buffer
	nonce := data.newNonce()
	if err := pages.ExecuteTemplate(&page, name, data); err != nil {
		h.pageFailed(w, req, err)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'nonce-"+nonce+"'; script-src 'nonce-"+nonce+
		"'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // a client that has gone needs no answer
}

func (h *handler) publicURL(req *http.Request) string {
	switch {
	case h.url != "":
		return strings.TrimSuffix(h.url, "/")
	case req.TLS != nil || req.Header.Get("X-Forwarded-Proto") == "https":
		return "https://" + req.Host
	}
	return "http://" + req.Host
}

// storeCopies returns the store copies by app id, with only the texts that their owners wrote. A text that was taken
// from one of the app's charts is left out, so that the card follows the newest release.
func storeCopies(apps []plan.App, versions []plan.Version) map[string]*plan.App {
	copies := map[string]*plan.App{}
	for _, app := range apps {
		if app.IsCopy() {
			copies[app.AppID()] = &app
		}
	}
	for i := range versions {
		app, chart := copies[versions[i].AppID()], &versions[i].Spec
		if app != nil && app.Spec.Description == chart.Description {
			app.Spec.Description = ""
		}
		if app != nil && app.Spec.AppHome == chart.Home {
			app.Spec.AppHome = ""
		}
	}
	return copies
}

// arrange lists what the index holds, as the store copies present it. Edits to an origin do not show.
func arrange(served []*entry, copies map[string]*plan.App, categories []v1alpha1.HelmCategory, query string) []*section {
	fallback := &section{Name: v1alpha1.DefaultCategoryName}
	sections, byName := []*section{}, map[string]*section{}
	for _, category := range categories {
		if category.Name != v1alpha1.DefaultCategory {
			byName[category.Name] = &section{
				Name: cmp.Or(category.Spec.Name, category.Name), Description: category.Spec.Description,
			}
			sections = append(sections, byName[category.Name])
		}
	}
	slices.SortFunc(sections, func(a, b *section) int { return compareFolded(a.Name, b.Name) })
	sections = append(sections, fallback)

	for _, versions := range groupByApp(served) {
		app := cmp.Or(copies[versions[0].AppID()], &plan.App{})
		home := cmp.Or(byName[plan.CategoryOf(app)], fallback)
		if c := newCard(app, versions); matches(query, c, home) {
			home.Apps = append(home.Apps, c)
		}
	}
	for _, s := range sections {
		slices.SortStableFunc(s.Apps, func(a, b *card) int { return compareFolded(a.Name, b.Name) })
	}
	return slices.DeleteFunc(sections, func(s *section) bool { return len(s.Apps) == 0 })
}

func groupByApp(served []*entry) [][]*plan.Version {
	var groups [][]*plan.Version
	positions := map[string]int{}
	for _, e := range served {
		key := cmp.Or(e.version.AppID(), "/"+e.version.Spec.Name)
		if _, seen := positions[key]; !seen {
			positions[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[positions[key]] = append(groups[positions[key]], e.version)
	}
	return groups
}

// defaultVersion returns the position of the highest version that is not a prerelease, or else of the highest.
func defaultVersion(versions []*plan.Version) int {
	return max(0, slices.IndexFunc(versions, func(v *plan.Version) bool {
		release, _, _ := strings.Cut(v.Spec.Version, "+")
		return !strings.Contains(release, "-")
	}))
}

func newCard(app *plan.App, versions []*plan.Version) *card {
	v := versions[defaultVersion(versions)]
	return &card{
		Name: cmp.Or(app.Spec.Name, v.Spec.Name), Description: cmp.Or(app.Spec.Description, v.Spec.Description),
		Home: cmp.Or(webLink(app.Spec.AppHome), webLink(v.Spec.Home)), Versions: versions, Install: v,
	}
}

var notInReleaseName = regexp.MustCompile(`[^a-z0-9]+`)

// maxReleaseName is Helm's limit.
const maxReleaseName = 53

func releaseName(v *plan.Version) string {
	release := notInReleaseName.ReplaceAllString(strings.ToLower(v.Spec.Name), "-")
	return strings.Trim(release[:min(len(release), maxReleaseName)], "-")
}

func helmCommand(v *plan.Version, chart string) string {
	verb := "install " + releaseName(v)
	if v.Spec.Type == "library" {
		verb = "pull"
	}
	return "helm " + verb + " " + shellWord(chart) + " --version " + shellWord(v.Spec.Version)
}

func command(v *plan.Version, repoURL string) string {
	return helmCommand(v, v.Spec.Name) + " --repo " + shellWord(repoURL)
}

var plainWord = regexp.MustCompile(`^[A-Za-z0-9._+:/-]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// matches reports whether each word of the query occurs in what describes the app.
func matches(query string, c *card, s *section) bool {
	parts := []string{c.Name, c.Description, s.Name}
	for _, v := range c.Versions {
		parts = append(append(parts, v.Spec.Name), v.Spec.Keywords...)
	}
	text := strings.ToLower(strings.Join(parts, " "))
	words := strings.Fields(strings.ToLower(query))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

func compareFolded(a, b string) int {
	return cmp.Or(cmp.Compare(strings.ToLower(a), strings.ToLower(b)), cmp.Compare(a, b))
}
