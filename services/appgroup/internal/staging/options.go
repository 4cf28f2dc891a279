package staging

import (
	"flag"
	"os"
)

// Options is the command line of staging. The zero value has it turned off.
type Options struct {
	// BindAddress is where staged charts are served; "0" turns that off. Tests can use "127.0.0.1:0".
	BindAddress string
	// AdvertiseURL is where Flux reaches BindAddress. Outside a cluster it defaults to the listener's own address.
	AdvertiseURL string
	// RepoURL is a ChartMuseum to push to, instead of serving.
	RepoURL string
	// ChartStorePath is a directory for downloaded and packaged archives.
	ChartStorePath string
	// CleanupDownloadedCharts leaves no archive in ChartStorePath.
	CleanupDownloadedCharts bool
}

// BindFlags declares --staging-bind-address, --staging-advertise-url,
// --staging-repo-url, --chart-store-path and --cleanup-downloaded-charts.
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
