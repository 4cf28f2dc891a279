package controller

import (
	"sync"

	"k8s.io/apimachinery/pkg/types"
)

// memory holds a value for each object. The zero value takes no room.
type memory[T comparable] struct {
	mu     sync.RWMutex
	values map[types.NamespacedName]T
}

func (m *memory[T]) get(key types.NamespacedName) T {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.values[key]
}

// swap stores a value and returns the one before it.
func (m *memory[T]) swap(key types.NamespacedName, value T) (previous T) {
	m.mu.Lock()
	defer m.mu.Unlock()
	previous = m.values[key]
	var zero T
	switch {
	case value == zero:
		delete(m.values, key)
	case m.values == nil:
		m.values = map[types.NamespacedName]T{key: value}
	default:
		m.values[key] = value
	}
	return previous
}
