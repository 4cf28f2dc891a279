package staging

import (
	"flag"
	"os"

	"github.com/quintet-dev/quintet/services/appgroup/internal/chartrepo"
)

// Options is the command line of staging. The zero value has it turned off.
type Options struct {
	BindAddress, AdvertiseURL, RepoURL string
	ChartStorePath                     string
	CleanupDownloadedCharts            bool
}

// Archives is where downloaded and packaged charts are kept.
func (o *Options) Archives() chartrepo.Directory {
	if o.CleanupDownloadedCharts {
		return ""
	}
	return chartrepo.Directory(o.ChartStorePath)
}

// BindFlags declares the flags.
func (o *Options) BindFlags(flags *flag.FlagSet) {
	flags.StringVar(&o.BindAddress, "staging-bind-address", ":8090",
		"The address on which the parts of split charts are served to Flux. 0 turns it off.")
	flags.StringVar(&o.AdvertiseURL, "staging-advertise-url", "",
		"The URL at which Flux reaches the staging address. Outside a cluster it defaults to that address.")
	flags.StringVar(&o.RepoURL, "staging-repo-url", "",
		"A ChartMuseum to which the parts of split charts are pushed instead. Defaults to $STAGING_REPO_URL.")
	flags.StringVar(&o.ChartStorePath, "chart-store-path", "",
		"A directory in which to keep the charts that are downloaded and packaged for splitting. By default they stay in memory.")
	flags.BoolVar(&o.CleanupDownloadedCharts, "cleanup-downloaded-charts", false,
		"Leave no archive in the chart store path once it is staged.")
	// Not the flag's default, which --help would print, password and all.
	o.RepoURL = os.Getenv("STAGING_REPO_URL")
}
