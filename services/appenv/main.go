// Command appenv delivers cluster-wide and per-user values to the apps that refer to them.
package main

import (
	"os"

	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/services/appenv/internal/controller"
)

func main() {
	operator.Main(controller.Definition(os.Getenv))
}
