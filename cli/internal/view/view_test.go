package view

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestColourLeavesColumnsAligned(t *testing.T) {
	var out strings.Builder
	Screen{Writer: &out, Coloured: true}.Table("", [][]any{{"", Red.In("é"), 1}, {"", "long", 2}})
	assert.Equal(t, "\x1b[31mé\x1b[0m     1\nlong  2\n", out.String())
}

func TestAPipeGetsNoColour(t *testing.T) {
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	defer reader.Close()
	defer writer.Close()
	assert.Equal(t, Screen{Writer: writer}, New(writer))
}
