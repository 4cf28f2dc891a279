package operator

import (
	"bytes"
	"errors"
	"flag"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnAliasSetsItsFlag(t *testing.T) {
	def := Definition{Aliases: map[string]string{"enable-leader-election": "leader-elect", "metrics-addr": "metrics-bind-address"}}
	opts, err := ParseFlags(def, []string{"--enable-leader-election", "--metrics-addr=:9"}, io.Discard)
	require.NoError(t, err)
	assert.True(t, opts.LeaderElect)
	assert.Equal(t, ":9", opts.Metrics.BindAddress)
}

func TestBadFlagsAreExplained(t *testing.T) {
	def := Definition{Validate: func() error { return errors.New("the operator's own check") }}
	for want, args := range map[string][]string{
		"flag provided but not defined: -typo; see --help":       {"--typo"},
		"argument 2 is not a flag; write values as --name=value": {"--leader-elect", "hunter2"},
		"--concurrent must be at least 1":                        {"--concurrent=0"},
		"the operator's own check":                               nil,
	} {
		_, err := ParseFlags(def, args, io.Discard)
		assert.EqualError(t, err, want)
	}
}

func TestHelpListsTheOperatorsOwnFlags(t *testing.T) {
	var usage bytes.Buffer
	_, err := ParseFlags(Definition{Flags: func(f *flag.FlagSet) { f.Bool("own", false, "") }}, []string{"--help"}, &usage)
	require.ErrorIs(t, err, flag.ErrHelp)
	assert.Contains(t, usage.String(), "-own")
}

func TestNoVerbosityLogsRequestBodies(t *testing.T) {
	opts, err := ParseFlags(Definition{}, []string{"--zap-log-level=100"}, io.Discard)
	require.NoError(t, err)
	assert.True(t, opts.Logger.V(6).Enabled())
	assert.False(t, opts.Logger.V(8).Enabled())
}
