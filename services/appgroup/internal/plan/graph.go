package plan

import (
	"maps"
	"slices"
)

// graph maps each node to the nodes that go before it.
type graph map[string][]string

// cycle returns a path that ends where it starts, or nil if there is none.
func (g graph) cycle() []string {
	var path []string
	cleared := map[string]bool{}
	var visit func(node string) []string
	visit = func(node string) []string {
		if cleared[node] {
			return nil
		}
		if i := slices.Index(path, node); i >= 0 {
			return append(path[i:], node)
		}
		path = append(path, node)
		for _, before := range g[node] {
			if found := visit(before); found != nil {
				return found
			}
		}
		path, cleared[node] = path[:len(path)-1], true
		return nil
	}
	for _, node := range slices.Sorted(maps.Keys(g)) {
		if found := visit(node); found != nil {
			return found
		}
	}
	return nil
}

// ancestors returns every node that goes before node, directly or not.
func (g graph) ancestors(node string) map[string]bool {
	found := map[string]bool{}
	for queue := slices.Clone(g[node]); len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; !found[next] {
			found[next] = true
			queue = append(queue, g[next]...)
		}
	}
	return found
}

// Waves numbers releases from 1, so that each comes after all that it waits for.
func Waves(releases []*Release) map[string]int {
	index, waves := byKey(releases), map[string]int{}
	var wave func(key string) int
	wave = func(key string) int {
		if _, known := waves[key]; !known && index[key] != nil {
			waves[key] = 1
			for _, before := range index[key].After {
				waves[key] = max(waves[key], wave(before)+1)
			}
		}
		return waves[key]
	}
	for _, release := range releases {
		wave(release.Key())
	}
	return waves
}

// InOrder returns releases sorted by their Waves.
func InOrder(releases []*Release) []*Release {
	waves := Waves(releases)
	return slices.SortedStableFunc(slices.Values(releases), func(a, b *Release) int { return waves[a.Key()] - waves[b.Key()] })
}
