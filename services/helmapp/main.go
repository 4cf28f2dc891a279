// Helmapp publishes Helm charts through review into a store that helm and Flux install from.
package main

import (
	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/services/helmapp/internal/controller"
)

func main() {
	operator.Main(controller.Definition())
}
