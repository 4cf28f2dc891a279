package kinds

import "strings"

// Nearest returns the candidate that word is most likely a slip for, or "" if none is close.
func Nearest(word string, candidates []string) string {
	return NearestWithin(max(1, len(word)/3), word, candidates)
}

// NearestWithin returns the first of the closest candidates, if at most limit edits away. Letter case is ignored.
func NearestWithin(limit int, word string, candidates []string) string {
	nearest := ""
	for _, candidate := range candidates {
		if max(len(word)-len(candidate), len(candidate)-len(word)) > limit {
			continue
		}
		if edits := distance(strings.ToLower(word), strings.ToLower(candidate)); edits <= limit {
			nearest, limit = candidate, edits-1
		}
	}
	return nearest
}

// distance counts insertions, deletions, substitutions and swaps of neighbours.
func distance(a, b string) int {
	edits := make([][]int, len(a)+1)
	for i := range edits {
		edits[i] = make([]int, len(b)+1)
		for j := range edits[i] {
			switch {
			case i == 0 || j == 0:
				edits[i][j] = i + j
			case a[i-1] == b[j-1]:
				edits[i][j] = edits[i-1][j-1]
			default:
				edits[i][j] = 1 + min(edits[i-1][j], edits[i][j-1], edits[i-1][j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					edits[i][j] = min(edits[i][j], 1+edits[i-2][j-2])
				}
			}
		}
	}
	return edits[len(a)][len(b)]
}
