package command

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/cli/internal/cluster"
	"github.com/quintet-dev/quintet/cli/internal/kinds"
)

// fromCluster returns completions, and none if the cluster fails or is slow.
func (s *session) fromCluster(cmd *cobra.Command, list func(context.Context, *cluster.Cluster) []string) ([]string, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), 3*time.Second)
	defer cancel()
	c, err := cluster.Connect(ctx, s.kube)
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return list(ctx, c), cobra.ShellCompDirectiveNoFileComp
}

// names completes the objects of a kind, each after prefix.
func (s *session) names(cmd *cobra.Command, kind *kinds.Kind, prefix string) ([]string, cobra.ShellCompDirective) {
	return s.fromCluster(cmd, func(ctx context.Context, c *cluster.Cluster) (names []string) {
		var list metav1.PartialObjectMetadataList
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		_ = c.Client.List(ctx, &list, client.InNamespace(c.Blank(kind, "").GetNamespace()))
		for _, obj := range list.Items {
			names = append(names, prefix+obj.Name)
		}
		return names
	})
}

func (s *session) completeNames(kind func() *kinds.Kind) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
		return s.names(cmd, kind(), "")
	}
}

func (s *session) completeReferences(among func() []*kinds.Kind) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		name, _, slash := strings.Cut(typed, "/")
		if kind, err := kinds.Named(name, among()); slash && err == nil {
			return s.names(cmd, kind, name+"/")
		}
		if len(args) > 0 {
			if kind, err := kinds.Named(args[0], among()); err == nil {
				return s.names(cmd, kind, "")
			}
		}
		var prefixes []string
		for _, kind := range among() {
			if prefix := strings.ToLower(kind.Kind) + "/"; strings.HasPrefix(prefix, typed) {
				prefixes = append(prefixes, prefix)
			}
		}
		return prefixes, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	}
}

func (s *session) completeKubeFlags(root *cobra.Command) {
	_ = root.RegisterFlagCompletionFunc("namespace", s.completeNames(func() *kinds.Kind {
		return &kinds.Kind{GroupVersionKind: corev1.SchemeGroupVersion.WithKind("Namespace")}
	}))
	_ = root.RegisterFlagCompletionFunc("context", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		config, _ := s.kube.ToRawKubeConfigLoader().RawConfig()
		return slices.Sorted(maps.Keys(config.Contexts)), cobra.ShellCompDirectiveNoFileComp
	})
}
