// Command cozystack-config keeps Flux HelmReleases on the chart that their
// definition names, and restarts the API server that reads the definitions.
package main

import (
	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/controller"
)

func main() {
	operator.Main(controller.Definition())
}
