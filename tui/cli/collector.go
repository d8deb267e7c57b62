package cli

// headroom makes the garbage collector wait for twice its size in garbage before each
// cycle. Most compilations then end before the first, and a large heap still only doubles.
// Its pages are never touched, so it takes no memory itself.
var headroom []byte

func delayCollection() { headroom = make([]byte, 32<<20) }
