// Function is the operator that runs stream functions from a package catalogue.
package main

import (
	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/services/function/internal/controller"
)

func main() {
	operator.Main(controller.Definition())
}
