package command

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/quintet-dev/quintet/cli/internal/cluster"
	"github.com/quintet-dev/quintet/cli/internal/kinds"
	"github.com/quintet-dev/quintet/cli/internal/progress"
	"github.com/quintet-dev/quintet/pkg/history"
)

// reference is a kind, and the name of an object or none.
type reference struct {
	kind *kinds.Kind
	name string
}

// parseReferences reads "KIND", "KIND/NAME..." or "KIND NAME...".
func parseReferences(args []string, among []*kinds.Kind) ([]reference, error) {
	var references []reference
	if len(args) > 1 && !strings.Contains(args[0], "/") {
		kind, names := args[0], args[1:]
		args = nil
		for _, name := range names {
			args = append(args, kind+"/"+name)
		}
	}
	for _, arg := range args {
		kindName, name, named := strings.Cut(arg, "/")
		kind, err := kinds.Named(kindName, among)
		if err != nil {
			return nil, err
		}
		if named && (name == "" || strings.Contains(name, "/")) {
			return nil, fmt.Errorf("%q is not KIND/NAME; give a namespace with -n", arg)
		}
		references = append(references, reference{kind, name})
	}
	return references, nil
}

// onObjects makes a command's RunE of a function that takes named objects of some kinds.
func (s *session) onObjects(
	cmd *cobra.Command, among func() []*kinds.Kind, run func(context.Context, *cluster.Cluster, []reference) error,
) *cobra.Command {
	cmd.ValidArgsFunction = s.completeReferences(among)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		references, err := parseReferences(args, among())
		if err != nil {
			return err
		} else if len(references) == 0 || slices.ContainsFunc(references, func(r reference) bool { return r.name == "" }) {
			return usage(cmd)
		}
		return s.connected(func(ctx context.Context, c *cluster.Cluster, _ []string) error { return run(ctx, c, references) })(cmd, nil)
	}
	return s.withOutput(cmd)
}

// subject is the one object that a command is about, as it was last read.
type subject struct {
	*cluster.Cluster
	reference
	operator cluster.Operator
	obj      *unstructured.Unstructured
	row      progress.Row
	// History is the copy that users may read. It is empty until readHistory.
	history.History
}

func readSubject(ctx context.Context, c *cluster.Cluster, named reference, operatorNamespace string) (_ *subject, err error) {
	if err := c.Require(named.kind); err != nil {
		return nil, err
	}
	s := &subject{Cluster: c, reference: named}
	if err := s.read(ctx); err != nil {
		return nil, cluster.Missing(named.kind, c.Blank(named.kind, named.name), err)
	}
	s.operator, err = c.Operator(ctx, named.kind.Operator, operatorNamespace)
	return s, err
}

func (s *subject) title() string { return s.kind.Title(s.obj.GetNamespace(), s.name) }

func (s *subject) store() history.Store {
	return history.Store{Reader: s.Client, Namespace: s.operator.Namespace}
}

func (s *subject) read(ctx context.Context) error {
	obj := s.Blank(s.kind, s.name)
	if err := progress.Get(ctx, s.Client, s.kind, obj); err != nil {
		return err
	}
	s.obj, s.row = obj, progress.RowOf(s.kind, obj)
	return nil
}

func (s *subject) readHistory(ctx context.Context) error {
	source := history.Source{Kind: s.kind.Kind, Namespace: s.obj.GetNamespace(), Name: s.name, UID: s.obj.GetUID()}
	copied, err := s.store().LoadCopy(ctx, source)
	if err != nil {
		return err
	} else if copied.Latest() == nil {
		return fmt.Errorf("%s has no history: there is no ConfigMap %s; is the %s operator running?", s.title(), s.store().CopyKey(source),
			s.kind.Operator)
	}
	s.History, s.Source = copied, source
	return nil
}
