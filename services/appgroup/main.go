// Appgroup is the operator that installs a graph of Helm releases in order, rolls it back as a whole and removes it
// in reverse.
package main

import (
	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/services/appgroup/internal/controller"
)

func main() {
	operator.Main(controller.Definition())
}
