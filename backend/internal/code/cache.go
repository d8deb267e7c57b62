package code

import (
	"reflect"
	"sync"
)

// Cache lets the functions of one module share what takes a look at all of them.
// The zero value is ready, and safe for concurrent use.
type Cache struct{ byType sync.Map }

// Cached returns the T that a cache holds, which is fresh if it had none.
func Cached[T any](c *Cache, fresh *T) *T {
	kept, _ := c.byType.LoadOrStore(reflect.TypeFor[T](), fresh)
	return kept.(*T)
}
