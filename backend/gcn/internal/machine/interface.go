package machine

// Interface is what a function needs from its caller or from the dispatcher.
type Interface struct {
	// OutgoingBytes is the most stack that one call's arguments take. They lie
	// from the stack pointer up.
	OutgoingBytes int64
	// DynamicStack is set if the function moves the stack pointer itself.
	DynamicStack bool
}
