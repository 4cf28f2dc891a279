// Caroots prints Mozilla's root certificates as PEM. Taking them from a pinned module, and not from the machine
// that builds, gives every image the same roots and keeps a company's private ones out.
package main

import (
	"encoding/pem"
	"log"
	"os"

	"golang.org/x/crypto/x509roots/fallback/bundle"
)

func main() {
	for root := range bundle.Roots() {
		// PEM cannot say that a root is trusted only up to a date.
		if root.Constraint != nil {
			continue
		}
		if err := pem.Encode(os.Stdout, &pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate}); err != nil {
			log.Fatal(err)
		}
	}
}
